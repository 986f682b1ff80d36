// Variables, in the places where Tavern Helper and MVU keep them.

import type { HelperTask, PartKind } from '../generated/protocol';
import { context, type Message } from './context';
import { swipeOf } from './messages';
import { whileOpen } from './open-chat';
import { saveSoon } from './saving';
import { flushSettings } from './settings';

type Table = Record<string, unknown>;
type Store = Extract<HelperTask, { kind: 'store' }>;

const tags = new WeakMap<Message, number[]>();
let lastTag = 0;
let savingCharacter = Promise.resolve();

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Stays with the message's selected swipe when its position changes. */
export function tagOf(message: Message): number {
  const own = tags.get(message) ?? [];
  tags.set(message, own);
  return (own[swipeOf(message)] ??= ++lastTag);
}

/** A list or an object, by swipe. */
export function swipeTables(message: Message): Table {
  return Object(message.variables) as Table;
}

export function scopeTable(of: PartKind): unknown {
  const { chatMetadata, extensionSettings } = context();
  if (of === 'chat') return chatMetadata.variables;
  if (of === 'global') return extensionSettings['variables']?.['global'];
  const extensions = characterExtensions();
  return at(extensions, ['tavern_helper', 'variables']) ?? extensions?.['TavernHelper_characterScriptVariables'];
}

/** The table has changed when this returns. The promise is for saving it. */
export function storeVariables(task: Store): Promise<void> {
  const { chat, chatMetadata, extensionSettings } = context();
  if (task.of === 'character') return storeForCharacter(task);
  if (task.of === 'global') {
    edit(tableAt(extensionSettings, ['variables', 'global']), task);
    return flushSettings();
  }
  if (task.of === 'chat') {
    edit(tableAt(chatMetadata as Table, ['variables']), task);
  } else {
    const message = chat.findLast((each) => tags.get(each)?.[swipeOf(each)] === task.tag);
    if (!message) throw new Error('the message that these variables belong to has been swiped or deleted');
    if (typeof message.variables !== 'object' || !message.variables) message.variables = [];
    const [tables, swipe] = [swipeTables(message), swipeOf(message)];
    for (let earlier = 0; earlier < swipe; earlier++) tables[earlier] ??= {};
    // A copy, because in memory two messages can share one table.
    tables[swipe] = edit(isTable(tables[swipe]) ? (JSON.parse(JSON.stringify(tables[swipe])) as Table) : {}, task);
  }
  saveSoon(whileOpen());
  return Promise.resolve();
}

/** In a group the selected character is only whoever happens to be speaking. */
function characterExtensions(): Table | undefined {
  const { characters, characterId, groupId } = context();
  return groupId ? undefined : characters[Number(characterId ?? NaN)]?.data?.extensions;
}

function storeForCharacter(task: Store): Promise<void> {
  const { characters, characterId, getRequestHeaders, constants } = context();
  const [character, extensions] = [characters[Number(characterId ?? NaN)], characterExtensions()];
  if (!character || !extensions) throw new Error('character variables need a chat with one character');
  if (!isTable(extensions['tavern_helper'] ?? {})) throw new Error("this card keeps Tavern Helper's data in a form that Ember does not write");
  const stored = scopeTable('character');
  const variables = edit(isTable(stored) ? structuredClone(stored) : {}, task);
  if (JSON.stringify(variables).includes('"__proto__":')) throw new Error('SillyTavern cannot store the key __proto__ in a character');
  tableAt(extensions, ['tavern_helper'])['variables'] = variables;
  // The character's editor saves this text back, and would undo the change.
  if (character.json_data) {
    const card = JSON.parse(character.json_data) as Table;
    tableAt(card, ['data', 'extensions', 'tavern_helper'])['variables'] = variables;
    character.json_data = JSON.stringify(card);
    const field = document.querySelector<HTMLInputElement>('#character_json_data');
    if (field) field.value = character.json_data;
  }
  // The server merges. It has to be told what goes, and cannot put an object where something else is.
  const cleared: Table = {};
  const displaced = task.set.filter((path) => isTable(at(variables, path)) && at(stored, path) !== undefined);
  for (const path of [...task.remove, ...displaced]) put(cleared, path, constants.unset);
  const updates = [cleared, variables].filter((each) => Object.keys(each).length > 0);
  const bodies = updates.map((each) => JSON.stringify({ avatar: character.avatar, data: { extensions: { tavern_helper: { variables: each } } } }));
  const saving = savingCharacter.then(async () => {
    for (const body of bodies) {
      const response = await fetch('/api/characters/merge-attributes', { method: 'POST', headers: getRequestHeaders(), body });
      if (!response.ok) throw new Error(`the character could not be saved (HTTP ${response.status})`);
    }
  });
  savingCharacter = saving.catch(() => undefined);
  return saving;
}

function edit(table: Table, { source, set, remove }: Store): Table {
  const wanted: unknown = JSON.parse(source);
  for (const path of set) put(table, path, at(wanted, path));
  for (const path of remove) {
    const holder = at(table, path.slice(0, -1));
    if (isTable(holder)) Reflect.deleteProperty(holder, path.at(-1) as string);
  }
  return table;
}

// Only own members are followed and nothing is assigned, so `__proto__` is a key like any other.

function at(from: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), from);
}

function tableAt(root: Table, path: string[]): Table {
  return path.reduce((table, key) => {
    if (!isTable(at(table, [key]))) put(table, [key], {});
    return table[key] as Table;
  }, root);
}

function put(root: Table, path: string[], value: unknown): void {
  const member = { value, writable: true, enumerable: true, configurable: true };
  Object.defineProperty(tableAt(root, path.slice(0, -1)), path.at(-1) as string, member);
}
