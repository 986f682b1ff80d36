// Tables of variables as plain objects. Only own members count, so `__proto__` is a key like any other.

export type Table = Record<string, unknown>;

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Anything else counts as an empty one. */
export function asTable(value: unknown): Table {
  return isTable(value) ? value : {};
}

export function tableText(value: unknown): string {
  return JSON.stringify(asTable(value));
}

export function hasMembers(value: unknown): boolean {
  return isTable(value) && Object.keys(value).length > 0;
}

/** Gives a table other members. It stays the same object, which other extensions may hold. */
export function refill(table: Table, members: Table): Table {
  for (const key of Object.keys(table)) delete table[key];
  return Object.defineProperties(table, Object.getOwnPropertyDescriptors(members));
}
