// A card's script in the updater's service: its listeners and its schema work on copies.

import type { MvuAnswer, MvuEdit, MvuQuestion, MvuVerdict } from '../../generated/protocol';
import { call, on, toJson } from '../channel';
import { emitInTurn, heardNames, onNewListener } from './listeners';
import { isTable, setAt, valueAt, type Table } from './tables';

interface Schema {
  shape?: object;
  parse(value: unknown): unknown;
}

interface Zod {
  ZodObject: new () => object;
  looseObject(shape: unknown): Schema;
  prettifyError(error: unknown): string;
}

/** What follows `await`s that need nothing from outside has run by then. */
const SETTLE_MS = 30;

let schema: Schema | (() => Schema) | undefined;
let hasStarted = false;
let lastSaid = '';

export function registerMvuSchema(given: typeof schema): void {
  schema = given;
  sayWhatIsRegistered();
}

export function serveUpdater(): void {
  onNewListener(sayWhatIsRegistered);
  on('mvuQuestion', ({ number, json }) => {
    void answer(JSON.parse(json) as MvuQuestion)
      .then(toJson)
      .catch(() => undefined)
      .then((json = 'null') => call({ kind: 'mvuAnswer', number, json }));
  });
  addEventListener('load', () => {
    const start = (): void => {
      hasStarted = true;
      sayWhatIsRegistered();
    };
    // Scripts start in `$(fn)`, and jQuery calls those in order.
    const whenReady =
      (Reflect.get(window, 'jQuery') as ((callback: () => void) => unknown) | undefined) ?? queueMicrotask;
    whenReady(() => void setTimeout(start, SETTLE_MS));
  });
}

function sayWhatIsRegistered(): void {
  const request = {
    kind: 'mvuListen' as const,
    events: heardNames().filter((name) => String(name).startsWith('mag_')),
    schema: schema !== undefined,
  };
  if (!hasStarted || JSON.stringify(request) === lastSaid) return;
  lastSaid = JSON.stringify(request);
  void call(request);
}

async function answer(question: MvuQuestion): Promise<MvuAnswer> {
  if (question.kind === 'emit') {
    await emitInTurn(question.event, question.args);
    return { emitted: question.args };
  }
  const zod = Reflect.get(window, 'z') as Zod | undefined;
  const given = (typeof schema === 'function' ? schema() : schema) as Schema;
  const parser = zod && given instanceof zod.ZodObject ? zod.looseObject(given.shape) : given;
  // As text, which a transform cannot change and which is the quickest to copy and compare.
  let state = JSON.stringify(question.state);
  const verdict = (edits: MvuEdit[]): MvuVerdict => {
    try {
      const copy = edits.reduce(edited, JSON.parse(state) as Table);
      const [given, order] = [JSON.stringify(copy), Object.keys(copy).map((key) => [key, undefined])];
      const parsed = parser.parse(copy);
      const text = JSON.stringify(isTable(parsed) ? { ...Object.fromEntries(order), ...parsed } : (parsed ?? null));
      if (text === given) return ((state = given), 'unchanged');
      const output = JSON.parse(text) as Record<string, never>;
      state = JSON.stringify({ ...(JSON.parse(given) as Table), ...output });
      return { output };
    } catch (error) {
      return { error: zod && error instanceof Object && 'issues' in error ? zod.prettifyError(error) : String(error) };
    }
  };
  return { validated: question.steps.map(verdict) };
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
