// The cards of the open chat, as far as they may hold code.

import type { CardData } from '../../generated/protocol';
import { identityOf } from './card-identity';
import { presentCharacters } from './characters';
import { context, onHostEvent, type Character } from '../api/context';
import type { Table } from './tables';
import { onHelperScriptsChange, runsInHelper } from '../neighbours/tavern-helper';

const KEYS = ['regex_scripts', 'tavern_helper', 'TavernHelper_scripts', 'ember'];
const CREDITS = ['character_version', 'creator', 'creator_notes', 'tags'];
const DEFINITION = [
  'description',
  'personality',
  'scenario',
  'mes_example',
  'system_prompt',
  'post_history_instructions',
];

/** The things that the last reading was made from. The host replaces them when it changes them. */
let readFrom: unknown[] = [];

export function declaresVariables(): boolean {
  return presentCharacters().some(({ data }) => (data?.extensions?.['ember'] as Table | undefined)?.['variables']);
}

export function onCardChange(listener: () => void): void {
  for (const name of ['CHARACTER_EDITED', 'GROUP_UPDATED']) onHostEvent(name, listener);
  onHelperScriptsChange(listener);
}

/** Nothing if they are as they were last time, unless the chat is `opening`. */
export function changedCards(opening: boolean): { cards: CardData[]; user: string } | undefined {
  const [characters, user] = [presentCharacters(), String(context().name1)];
  const parts = ({ data }: Character): unknown[] => KEYS.map((key) => data?.extensions?.[key]);
  const identities = characters.map(identityOf);
  const from = [
    user,
    JSON.stringify(identities),
    ...characters.flatMap((each) => [each.data, runsInHelper(each), hasRegexOn(each), ...parts(each)]),
  ];
  if (!opening && from.length === readFrom.length && from.every((each, index) => each === readFrom[index])) return;
  readFrom = from;
  const cards = characters.map((character) => ({
    ...identityOf(character),
    name: String(character.name),
    greetings: [character.data?.first_mes, character.data?.alternate_greetings]
      .flat()
      .filter((each) => typeof each === 'string'),
    extensions: picked(character.data?.extensions, KEYS),
    credits: picked(character.data, CREDITS),
    definition: picked(character.data, DEFINITION),
    hasRegexOn: hasRegexOn(character),
    inHelper: runsInHelper(character),
  }));
  return { cards, user };
}

/** As JSON text. */
function picked(from: Table | undefined, keys: string[]): string {
  return JSON.stringify(Object.fromEntries(keys.map((key) => [key, from?.[key]])));
}

function hasRegexOn({ avatar }: Character): boolean {
  const { character_allowed_regex: allowed } = context().extensionSettings as { character_allowed_regex?: unknown };
  return Array.isArray(allowed) && allowed.includes(avatar);
}
