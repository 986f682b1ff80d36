// Has a card's zod schema parse the variables after each command.

import type { MvuEdit, MvuVerdict } from '../../generated/protocol';
import { isTable, setAt, valueAt, type Table } from './tables';

export interface Schema {
  shape?: object;
  parse(value: unknown): unknown;
}

interface Zod {
  ZodObject: new () => object;
  looseObject(shape: unknown): Schema;
  prettifyError(error: unknown): string;
}

interface Issue {
  code: string;
  path: string[];
  minimum?: number;
  maximum?: number;
  inclusive?: boolean;
}

export function verdictsOf(schema: Schema, start: unknown, steps: MvuEdit[][]): MvuVerdict[] {
  const zod = Reflect.get(window, 'z') as Zod | undefined;
  const parser = zod && schema instanceof zod.ZodObject ? zod.looseObject(schema.shape) : schema;
  // As text, which a transform cannot change and which is the quickest to copy and compare.
  let state = JSON.stringify(start);
  return steps.map((edits) => {
    try {
      const copy = edits.reduce(edited, tableIn(state));
      const [given, order] = [JSON.stringify(copy), Object.keys(copy).map((key) => [key, undefined])];
      let parsed: unknown;
      try {
        parsed = parser.parse(copy);
      } catch (error) {
        const issues = issuesIn(error);
        if (edits.length === 0 || !areInherited(issues, parser, state, given)) throw error;
        parsed = parsedAround(issues, parser, given);
      }
      const text = JSON.stringify(isTable(parsed) ? { ...Object.fromEntries(order), ...parsed } : (parsed ?? null));
      if (text === given) return ((state = given), 'unchanged');
      const output = JSON.parse(text) as Record<string, never>;
      state = JSON.stringify({ ...tableIn(given), ...output });
      return { output };
    } catch (error) {
      return { error: zod && issuesIn(error).length > 0 ? zod.prettifyError(error) : String(error) };
    }
  });
}

const tableIn = (json: string): Table => JSON.parse(json) as Table;

const issuesIn = (error: unknown): Issue[] => (error as { issues?: Issue[] } | null)?.issues ?? [];

/**
 * Whether the state had each of these before, and no worse. A click or an edit can leave a value
 * past its limit, and that must not refuse every command after it.
 */
function areInherited(issues: Issue[], parser: Schema, before: string, after: string): boolean {
  const nameOf = ({ code, path }: Issue): string => JSON.stringify([code, path]);
  const known = new Set<string>();
  try {
    parser.parse(tableIn(before));
  } catch (error) {
    for (const issue of issuesIn(error)) known.add(nameOf(issue));
  }
  const [oldTable, newTable] = [tableIn(before), tableIn(after)];
  const isNoWorse = ({ code, path }: Issue): boolean => {
    const [old, now] = [valueAt(oldTable, path), valueAt(newTable, path)];
    if (code === 'too_small' && sizeOf(now) > sizeOf(old)) return true;
    if (code === 'too_big' && sizeOf(now) < sizeOf(old)) return true;
    return JSON.stringify(old) === JSON.stringify(now);
  };
  return issues.length > 0 && issues.every((issue) => known.has(nameOf(issue)) && isNoWorse(issue));
}

const sizeOf = (value: unknown): number => (Array.isArray(value) ? value.length : Number(value));

/** Numbers stand at their limits for the parse, so that the other values still get their transforms. */
function parsedAround(issues: Issue[], parser: Schema, given: string): unknown {
  const [table, mended] = [tableIn(given), tableIn(given)];
  for (const { path, minimum, maximum, inclusive } of issues) {
    const inset = inclusive ? 0 : 1;
    const limit = minimum === undefined ? Number(maximum) - inset : minimum + inset;
    if (typeof valueAt(table, path) !== 'number' || Number.isNaN(limit)) return table;
    setAt(mended, path, limit);
  }
  const parsed = parser.parse(mended) as Table;
  for (const { path } of issues) setAt(parsed, path, valueAt(table, path));
  return parsed;
}

function edited(state: Table, edit: MvuEdit): Table {
  const { path } = edit;
  const [old, key] = [valueAt(state, path), path.at(-1) ?? ''];
  switch (edit.kind) {
    case 'set':
      if (path.length === 0) return structuredClone(edit.value) as Table;
      setAt(state, path, structuredClone(edit.value));
      break;
    case 'add':
      setAt(state, path, (old as number) + edit.amount);
      break;
    case 'unset':
      Reflect.deleteProperty(Object(valueAt(state, path.slice(0, -1))) as object, key);
      break;
    case 'splice':
      (old as unknown[]).splice(edit.start, edit.remove, ...structuredClone(edit.items));
  }
  return state;
}
