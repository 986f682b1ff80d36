// MVU's calls, and its events as a front end hears them.

import { MVU_UPDATE_ENDED } from '../../frames/tavern-helper-events';
import { boot, call, toJson } from '../channel';
import { emit } from './listeners';
import { chatValue, onChatValue, snapshot, withMacros } from './snapshot';
import { keysOf, valueAt, type Table } from './tables';
import { getVariables, messagePlaces, replaceAndWait } from './variables';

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
  /** Changes the table that it is given, and only at a path that exists. */
  setMvuVariable(data: unknown, path: unknown, value: unknown): Promise<boolean> {
    const state = valueAt(data, ['stat_data']);
    const keys = keysOf(path, state);
    const old = valueAt(state, keys);
    if (isDescribed(old)) old[0] = value;
    else if (old !== undefined) Reflect.set(valueAt(state, keys.slice(0, -1)) as object, keys.at(-1) ?? '', value);
    return Promise.resolve(old !== undefined);
  },
  async parseMessage(text: unknown, table: unknown): Promise<unknown> {
    return (await call({ kind: 'mvuParse', text: withMacros(String(text)), table: toJson(table) ?? '' })).value;
  },
};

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
