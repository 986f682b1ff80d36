// A character's variables, in whichever form its card keeps Tavern Helper's data.
//
// Tavern Helper deletes the older keys without moving them once `tavern_helper` exists, so a card
// that has only those is written in the older form. While it runs, its own copy is the one that counts.

import { Failure, phrase } from '../../phrase';
import { context, type Character } from '../api/context';
import { post } from '../api/server';
import { isTable, type Table } from './tables';

interface TavernHelper {
  getVariables?(option: object): Table;
  replaceVariables?(table: Table, option: object): void;
}

const CURRENT = 'tavern_helper';
const OLDER = 'TavernHelper_characterScriptVariables';
const OLDER_SCRIPTS = 'TavernHelper_scripts';
const SCOPE = { type: 'character' };

/** The characters that have changed, each with its extensions as the server has them. */
const unsaved = new Map<Character, Table>();
let saving: Promise<unknown> = Promise.resolve();

export function characterVariables(): unknown {
  const extensions = ownCharacter()?.data?.extensions;
  if (!extensions) return undefined;
  const current = extensions[CURRENT];
  const data = Array.isArray(current) ? Object.fromEntries((current as unknown[]).filter(isPair)) : current;
  return tavernHelper()?.getVariables?.(SCOPE) ?? (isTable(data) ? data['variables'] : extensions[OLDER]);
}

export function setCharacterVariables(variables: Table): void {
  const character = ownCharacter();
  const extensions = character?.data?.extensions;
  if (!character || !extensions) throw new Failure(phrase`character variables need a chat with one character`);
  refuseProto(variables);
  const helper = tavernHelper();
  if (helper?.replaceVariables) return helper.replaceVariables(variables, SCOPE);
  changeExtensions(character, withVariables(extensions, variables));
}

/** Replaces members that hold Tavern Helper's data, in memory. */
export function changeExtensions(character: Character, changed: Table): void {
  const extensions = character.data?.extensions ?? {};
  refuseProto(changed);
  if (!unsaved.has(character)) unsaved.set(character, { ...extensions });
  Object.assign(extensions, changed);
  // The character's editor saves this text back, and would undo the change.
  if (!character.json_data) return;
  const card = JSON.parse(character.json_data) as { data?: { extensions?: Table } };
  Object.assign(((card.data ??= {}).extensions ??= {}), changed);
  character.json_data = JSON.stringify(card);
  const field = document.querySelector<HTMLInputElement>('#character_json_data');
  if (field && context().characters[Number(context().characterId)] === character) field.value = character.json_data;
}

export function saveChangedCharacters(): Promise<void> {
  const done = saving.then(async () => {
    for (const [character, stored] of unsaved) {
      const sent = { ...character.data?.extensions };
      const changed = Object.fromEntries(
        [CURRENT, OLDER, OLDER_SCRIPTS].filter((key) => sent[key] !== stored[key]).map((key) => [key, sent[key]]),
      );
      // The server merges. It has to be told what goes, and cannot put an object where something else is.
      const gone = Object.fromEntries(Object.keys(changed).map((key) => [key, whatGoes(stored[key], sent[key])]));
      for (const extensions of [gone, changed].filter((each) => JSON.stringify(each) !== '{}')) {
        await post('/api/characters/merge-attributes', { avatar: character.avatar, data: { extensions } });
      }
      unsaved.set(character, sent);
    }
  });
  saving = done.catch(() => undefined);
  return done;
}

/** In a group the selected character is only whoever happens to be speaking. */
function ownCharacter(): Character | undefined {
  const { characters, characterId, groupId } = context();
  return groupId ? undefined : characters[Number(characterId ?? NaN)];
}

function refuseProto(table: Table): void {
  if (JSON.stringify(table).includes('"__proto__":'))
    throw new Failure(phrase`SillyTavern cannot store the key __proto__ in a character`);
}

function tavernHelper(): TavernHelper | undefined {
  return (window as { TavernHelper?: TavernHelper }).TavernHelper;
}

function isPair(item: unknown): item is [string, unknown] {
  return Array.isArray(item) && item.length === 2;
}

/** The one member of a card's extensions that changes. */
function withVariables(extensions: Table, variables: Table): Table {
  const current = extensions[CURRENT];
  if (Array.isArray(current))
    return {
      [CURRENT]: [
        ...(current as unknown[]).filter((item) => !isPair(item) || item[0] !== 'variables'),
        ['variables', variables],
      ],
    };
  if (!isTable(current) && (OLDER in extensions || OLDER_SCRIPTS in extensions)) return { [OLDER]: variables };
  return { [CURRENT]: { ...(isTable(current) && current), variables } };
}

function whatGoes(stored: unknown, wanted: unknown): unknown {
  if (stored === undefined) return undefined;
  if (!isTable(stored) || !isTable(wanted))
    return wanted === undefined || isTable(wanted) ? context().constants.unset : undefined;
  const members = Object.entries(stored).map(([key, value]) => [
    key,
    whatGoes(value, Object.hasOwn(wanted, key) ? wanted[key] : undefined),
  ]);
  const gone = members.filter(([, value]) => value !== undefined);
  return gone.length > 0 ? Object.fromEntries(gone) : undefined;
}
