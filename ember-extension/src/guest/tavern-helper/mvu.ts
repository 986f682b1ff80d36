// MVU's calls for its stored state. Its updater is a script that runs in Tavern Helper.

import { MVU_UPDATE_ENDED } from '../../frames/tavern-helper-events';
import { chatValue, onChatValue, snapshot } from './snapshot';
import { keysOf, valueAt, type Table } from './tables';
import { getVariables, replaceAndWait } from './variables';

export const MVU_EVENTS = { VARIABLE_INITIALIZED: 'mag_variable_initialized', VARIABLE_UPDATE_ENDED: MVU_UPDATE_ENDED };

export const Mvu = {
  events: {
    ...MVU_EVENTS,
    // The updater's own steps, here so that listening to one is refused by its name.
    VARIABLE_UPDATE_STARTED: 'mag_variable_update_started',
    COMMAND_PARSED: 'mag_command_parsed',
    SINGLE_VARIABLE_UPDATED: 'mag_variable_updated',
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
    const described = Array.isArray(value) && value.length === 2 && typeof value[1] === 'string';
    return described ? value[0] : value === undefined ? fallback : value;
  },
};

/**
 * MVU's own event comes before it stores anything, when a listener here would read old values.
 * The event is therefore made from the stored state of the latest message, or of the app's own.
 */
export function watchMvu(emit: (name: string, ...args: unknown[]) => void): void {
  onChatValue((of, index, known) => {
    if (of !== 'message' || snapshot.changedBy === 'thisApp' || (index !== snapshot.own && index !== snapshot.latest))
      return;
    const [variables, before] = [chatValue(of, index), known].map((each) => JSON.parse(each?.json ?? '{}') as Table);
    if (!variables?.['stat_data']) return;
    if (index === 0 && !before?.['stat_data']) emit(MVU_EVENTS.VARIABLE_INITIALIZED, variables);
    emit(MVU_UPDATE_ENDED, variables, before);
  });
}
