// MVU's calls, and its events as a front end hears them.

import { MVU_UPDATE_ENDED } from '../../frames/tavern-helper-events';
import { boot, call, toJson } from '../channel';
import { lorebookFunctions } from '../lorebooks';
import { answerEvent } from './events';
import { emit, emitInTurn } from './listeners';
import { chatValue, onChatValue, snapshot, withMacros } from './snapshot';
import { isTable, keysOf, setAt, valueAt, type Table } from './tables';
import { getVariables, messagePlaces, replaceAndWait } from './variables';

interface SetOptions {
  reason?: string;
  is_recursive?: boolean;
}

/** A card may have no variables at all. A script starts before the updater has had its turn. */
const FIRST_VALUES_MS = boot.script ? 15_000 : 3_000;

export const Mvu = {
  events: {
    VARIABLE_INITIALIZED: 'mag_variable_initialized',
    VARIABLE_UPDATE_STARTED: 'mag_variable_update_started',
    COMMAND_PARSED: 'mag_command_parsed',
    SINGLE_VARIABLE_UPDATED: 'mag_variable_updated',
    VARIABLE_UPDATE_ENDED: MVU_UPDATE_ENDED,
    BEFORE_MESSAGE_UPDATE: 'mag_before_message_update',
  },
  getMvuData: getVariables,
  replaceMvuData: replaceAndWait,
  getMvuVariable(
    data: unknown,
    path: unknown,
    { category = 'stat', default_value: fallback }: { category?: string; default_value?: unknown } = {},
  ): unknown {
    const table = valueAt(data, [`${category}_data`]);
    const value = valueAt(table, keysOf(path, table));
    return isDescribed(value) ? value[0] : value === undefined ? fallback : value;
  },
  getCurrentMvuData: () => getVariables({ type: 'message', message_id: snapshot.own }),
  replaceCurrentMvuData: (table: unknown) => replaceAndWait(table, { type: 'message', message_id: snapshot.own }),
  getRecordFromMvuData: (data: unknown, category: string) => valueAt(data, [`${category}_data`]),
  setMvuVariable: (data: unknown, path: unknown, value: unknown, { reason, is_recursive: isHeard }: SetOptions = {}) =>
    setVariable(valueAt(data, ['stat_data']), path, value, reason, isHeard),
  parseMessage,
  reloadInitVar,
  isDuringExtraAnalysis: () => false,
};

/** The two events by which scripts called MVU before it had an object. */
export function serveMvuEvents(): void {
  answerEvent('mag_update_variable', (state, path, value, reason, isHeard) =>
    setVariable(state, path, value, reason as string | undefined, Boolean(isHeard)),
  );
  answerEvent('mag_invoke_mvu', async (text, tables) => {
    if (isTable(tables) && tables['old_variables'] !== undefined)
      tables['new_variables'] = await parseMessage(text, tables['old_variables']);
  });
}

/** Changes the values that it is given, and only at a path that exists. */
async function setVariable(
  state: unknown,
  path: unknown,
  value: unknown,
  reason = '',
  isHeard = false,
): Promise<boolean> {
  const keys = keysOf(path, state);
  const stored = valueAt(state, keys);
  if (stored === undefined) return false;
  const old = isDescribed(stored) ? stored[0] : stored;
  if (isDescribed(stored)) stored[0] = value;
  else setAt(state, keys, value);
  const shown = (it: unknown): string => (typeof it === 'string' ? it : String(toJson(it)));
  // While listeners run, the values carry the records that the update is making.
  for (const record of ['display_data', 'delta_data'].map((name) => valueAt(state, ['$internal', name]))) {
    if (isTable(record)) setAt(record, keys, `${shown(old)}->${shown(value)} ${reason && `(${reason})`}`);
  }
  if (isHeard) await emitInTurn(Mvu.events.SINGLE_VARIABLE_UPDATED, [state, path, old, value]);
  return true;
}

async function parseMessage(text: unknown, table: unknown): Promise<unknown> {
  return (await call({ kind: 'mvuParse', text: withMacros(String(text)), table: toJson(table) ?? '' })).value;
}

/** Adds the initial values of the character's lorebooks that the table does not list, and says whether there were any. */
async function reloadInitVar(table: Table): Promise<boolean> {
  const { primary, additional } = lorebookFunctions.getCharWorldbookNames();
  const names = [primary ?? [], additional].flat();
  const books: [string, [string, string][]][] = [];
  for (const name of names.filter((it) => valueAt(table, ['initialized_lorebooks', it]) === undefined)) {
    const entries = await lorebookFunctions.getWorldbook(name);
    books.push([name, entries.map((it) => [String(it['name']), withMacros(String(it['content']))])]);
  }
  Object.assign(table, (await call({ kind: 'initialValues', table: toJson(table) ?? '', books })).value);
  return books.length > 0;
}

export function firstValues(): Promise<void> {
  return new Promise((resolve) => {
    const look = (): void => void (messagePlaces().some(({ json }) => json.includes('"stat_data":')) && resolve());
    look();
    onChatValue(look);
    setTimeout(resolve, FIRST_VALUES_MS);
  });
}

/**
 * The updater's own event comes before it stores anything, when a front end would read old values.
 * The event is therefore made from the stored state of the latest message, or of the app's own.
 */
export function watchStoredState(): void {
  onChatValue((of, index, known) => {
    if (of !== 'message' || snapshot.changedBy === 'thisApp' || (index !== snapshot.own && index !== snapshot.latest))
      return;
    const [variables, before] = [chatValue(of, index), known].map((each) => JSON.parse(each?.json ?? '{}') as Table);
    if (!variables?.['stat_data']) return;
    if (index === 0 && !before?.['stat_data']) emit(Mvu.events.VARIABLE_INITIALIZED, variables);
    emit(MVU_UPDATE_ENDED, variables, before);
  });
}

function isDescribed(value: unknown): value is [unknown, string] {
  return Array.isArray(value) && value.length === 2 && typeof value[1] === 'string';
}
