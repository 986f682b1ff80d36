// Paths and merges as lodash does them, which the app may not have loaded.

export type Table = Record<string, unknown>;

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function keysOf(path: unknown, table: unknown): string[] {
  if (Array.isArray(path)) return path.map(String);
  const text = String(path);
  if (Object.hasOwn(Object(table) as object, text)) return [text];
  return [...text.matchAll(/\[(["']?)(.*?)\1\]|[^.[]+/g)].map(([plain, , bracketed]) => bracketed ?? plain);
}

export function valueAt(table: unknown, keys: string[]): unknown {
  return keys.reduce(
    (value, key) => (Object.hasOwn(Object(value) as object, key) ? (value as Table)[key] : undefined),
    table,
  );
}

/** A deep merge that keeps `base`'s order and replaces arrays whole. With `keep`, `base` wins. */
export function merged(base: Table, added: Table, keep = false): Table {
  const members = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(added)) {
    const old = members.get(key);
    if (isTable(old) && isTable(value)) members.set(key, merged(old, value, keep));
    else if (value !== undefined && !(keep && members.has(key))) members.set(key, value);
  }
  return Object.fromEntries(members);
}

export function setAt(table: unknown, keys: string[], value: unknown): void {
  define(holderOf(table as object, keys), keys.at(-1) ?? '', value);
}

/** What holds a path's last key. As in Lodash, what is missing on the way becomes a list if an index follows. */
function holderOf(state: object, path: string[]): object {
  return path.slice(0, -1).reduce((holder, key, at) => {
    if (!(valueAt(holder, [key]) instanceof Object))
      define(holder, key, /^(0|[1-9]\d*)$/.test(path[at + 1] ?? '') ? [] : {});
    return valueAt(holder, [key]) as object;
  }, state);
}

function define(holder: object, key: string, value: unknown): void {
  Reflect.defineProperty(holder, key, { value, writable: true, enumerable: true, configurable: true });
}
