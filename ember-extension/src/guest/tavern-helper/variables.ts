// Reading and writing variables.
//
// A write has to be readable at once, but the host's answer comes later. Until then the app
// sees its own table. A refusal puts the stored one back and is logged; it is not thrown, since
// the writer has long returned, and a status bar must go on showing.

import type { ValueKind } from '../../generated/protocol';
import { phrase } from '../../phrase';
import { boot, toJson } from '../channel';
import { log } from '../console';
import { difference } from './difference';
import { scriptVariables, writeScriptVariables } from './script-variables';
import { inOrder } from './order';
import { chatValue, notAllowed, onChatValue, snapshot } from './snapshot';
import { isTable, keysOf, merged, valueAt, type Table } from './tables';
import { unavailable } from './unavailable';

export interface Option {
  type?: unknown;
  message_id?: unknown;
}

interface Place {
  of: ValueKind | 'script';
  tag: number;
  json: string;
  /** The app means the latest table, whichever that is. */
  isLatest?: boolean;
}

/** By place. */
const unanswered = new Map<string, { json: string; writes: number; calls: AbortController }>();
let lastRefusal = '';

export const variables = {
  getVariables,
  getAllVariables,
  replaceVariables(table: unknown, option?: Option): void {
    void write(placeOf(option, true), table);
  },
  insertOrAssignVariables: (table: Table, option?: Option) => updateVariablesWith((old) => merged(old, table), option),
  insertVariables: (table: Table, option?: Option) => updateVariablesWith((old) => merged(old, table, true), option),
  updateVariablesWith,
  /** It only checks what the user types into Tavern Helper's own editor. */
  registerVariableSchema: () => undefined,
  deleteVariable(path: unknown, option?: Option) {
    let deleted = true;
    const remove = (table: Table): Table => {
      const keys = keysOf(path, table);
      deleted = Reflect.deleteProperty(Object(valueAt(table, keys.slice(0, -1))) as object, keys.at(-1) ?? '');
      return table;
    };
    return { variables: updateVariablesWith(remove, option), delete_occurred: deleted };
  },
};

export function getVariables(option?: Option): Table {
  return JSON.parse(placeOf(option, false).json) as Table;
}

/** Resolves when the host has stored the table or refused to. */
export function replaceAndWait(table: unknown, option?: Option): Promise<void> {
  return write(placeOf(option, true), table);
}

/** A change by the host outdates the writes that still wait for the user's answer. */
export function watchVariables(): void {
  onChatValue((of, index) => {
    const key = `${of}${chatValue(of, index)?.tag}`;
    if (snapshot.changedBy !== 'host') return;
    unanswered.get(key)?.calls.abort();
    unanswered.delete(key);
  });
}

function getAllVariables(): Table {
  const places = [readable('global'), readable('character'), scriptPlace(), readable('chat')];
  if (!boot.script) places.push(...messagePlaces());
  return Object.fromEntries(places.flatMap((place) => (place ? Object.entries(JSON.parse(place.json) as Table) : [])));
}

/** Those that the app may read, up to its own. */
export function messagePlaces(): Place[] {
  return Array.from({ length: snapshot.own + 1 }, (_, index) => readable('message', index) ?? []).flat();
}

function scriptPlace(): Place | undefined {
  const json = scriptVariables();
  return json === undefined ? undefined : { of: 'script', tag: 0, json };
}

function updateVariablesWith(update: (table: Table) => unknown, option?: Option): unknown {
  const place = placeOf(option, true);
  const store = (table: unknown): unknown => {
    void write(place, table);
    return table;
  };
  const result = update(JSON.parse(place.json) as Table);
  return result instanceof Promise ? result.then(store) : store(result);
}

function readable(of: ValueKind, index?: number): Place | undefined {
  const known = chatValue(of, index);
  return known && { of, tag: known.tag, json: unanswered.get(`${of}${known.tag}`)?.json ?? known.json };
}

function placeOf(option: Option | undefined, writing: boolean): Place {
  const { type = 'chat', message_id: id = 'latest' } = option ?? {};
  if (type === 'chat' || type === 'character' || type === 'global') {
    return readable(type) ?? raise(notAllowed(phrase`${type} variables`, 'host.variables.read'));
  }
  if (type === 'script')
    return scriptPlace() ?? raise(unavailable(phrase`the 'script' scope of variables, outside a card's script,`));
  if (type !== 'message') throw unavailable(phrase`the '${String(type)}' scope of variables`);
  const { length, latest } = snapshot;
  const wanted = id === 'latest' ? (writing ? -1 : latest) : Number(id);
  const index = wanted < 0 ? length + wanted : wanted;
  if (!(Number.isInteger(index) && index >= 0 && index < length)) {
    throw new RangeError(`message_id ${String(id)} is outside this chat, which has ${length} messages`);
  }
  const place = readable('message', index);
  if (!place && chatValue('chat'))
    throw new RangeError(
      `message ${index} is too far from this app and from the chat's end for Ember to give its variables`,
    );
  if (!place) throw notAllowed(phrase`the variables of message ${index}`, 'host.variables.read');
  return {
    ...place,
    isLatest: index >= latest && (id === 'latest' || wanted < 0 || index !== snapshot.own || !!boot.script),
  };
}

function write({ of, tag, json: seen, isLatest = false }: Place, table: unknown): Promise<void> {
  if (!isTable(table)) throw new TypeError('variables must be an object');
  const json = toJson(table) as string;
  if (json === seen) return Promise.resolve();
  if (of === 'script') return writeScriptVariables(json);
  const key = `${of}${tag}`;
  const waiting = unanswered.get(key) ?? { json, writes: 0, calls: new AbortController() };
  waiting.json = json;
  waiting.writes += 1;
  // A value that is sure to be refused is not shown even for a moment.
  if (!snapshot.readOnly) unanswered.set(key, waiting);
  const { signal } = waiting.calls;
  const end = (refusal?: Error): void => {
    if (--waiting.writes === 0 && unanswered.get(key) === waiting) unanswered.delete(key);
    if (refusal && !signal.aborted && refusal.message !== lastRefusal)
      log('warn', phrase`Variables were not changed: ${(lastRefusal = refusal.message)}`);
  };
  const request = { kind: 'variables', of, tag, ...difference(seen, json), isLatest, isCurrent: false } as const;
  return inOrder(request, { signal }).then(() => end(), end);
}

function raise(error: Error): never {
  throw error;
}
