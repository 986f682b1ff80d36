// The chat's character and the user's persona, from the copy that the frame started with.

import { phrase } from '../../phrase';
import { boot } from '../channel';
import { withMacros } from './snapshot';
import { isTable, type Table } from './tables';
import { unavailable } from './unavailable';

const { card } = boot;

export const characterFunctions = {
  getCurrentCharacterName: () => card?.name ?? null,
  getCurrentCharacterId: () => card?.avatar ?? null,
  getCharacterNames: () => (card ? [card.name] : []),
  getCharacterIds: () => (card ? [card.avatar] : []),
  getCharAvatarPath: (name?: unknown) =>
    card && isThisCard(name) ? `/characters/${encodeURIComponent(card.avatar)}` : null,
  getCharData: (name?: unknown) => (isThisCard(name) ? storedCard() : null),
  getCharacter: (name?: unknown) => Promise.resolve(name).then(describeCard),
  getScriptTrees: ({ type }: { type?: unknown } = {}) => (type === 'character' ? helperData().scripts : []),
  getCurrentPersonaName: () => withMacros('{{user}}'),
  getPersonaNames: () => [withMacros('{{user}}')],
  // The frame shows the persona's picture for any file in that folder.
  getPersonaAvatarPath: (id: unknown = 'current') => (id === 'current' ? './User%20Avatars/persona.png' : null),
};

/** The members of `SillyTavern` that hold the characters. */
export const characterMembers: PropertyDescriptorMap = {
  characterId: { value: card ? '0' : undefined, enumerable: true },
  characters: { get: () => (card ? [storedCard()] : []), enumerable: true },
};

export function isThisCard(name: unknown): boolean {
  const wanted = typeof name === 'string' ? name.toLowerCase() : '';
  return card !== null && ['', 'current', card.name.toLowerCase(), card.avatar.toLowerCase()].includes(wanted);
}

/** A copy of the card's `extensions`. It is empty for an app that is no part of the card. */
export function cardExtensions(): Table {
  return parsed(card?.extensions);
}

export function helperData(): { scripts: Table[]; variables: Table } {
  const { tavern_helper: stored, TavernHelper_scripts: older = [] } = cardExtensions();
  const data: unknown = Array.isArray(stored) ? Object.fromEntries(stored as [string, unknown][]) : stored;
  return { scripts: older as Table[], variables: {}, ...(isTable(data) ? data : {}) };
}

/** Each as SillyTavern stores it. */
export function storedRegexes(): Table[] {
  return [cardExtensions()['regex_scripts']].flat().filter(isTable);
}

/** In Tavern Helper's own shape. */
export function describeRegex(stored: Table): Table {
  const isFor = (placement: number): boolean => [stored['placement']].flat().includes(placement);
  return {
    id: stored['id'],
    script_name: stored['scriptName'],
    enabled: !stored['disabled'],
    scope: 'character',
    find_regex: stored['findRegex'],
    replace_string: stored['replaceString'],
    trim_strings: stored['trimStrings'] ?? [],
    source: {
      user_input: isFor(1),
      ai_output: isFor(2),
      slash_command: isFor(3),
      world_info: isFor(5),
      reasoning: isFor(6),
    },
    destination: { display: Boolean(stored['markdownOnly']), prompt: Boolean(stored['promptOnly']) },
    run_on_edit: Boolean(stored['runOnEdit']),
    min_depth: stored['minDepth'] ?? null,
    max_depth: stored['maxDepth'] ?? null,
  };
}

/** In SillyTavern's shape, which has the older fields twice. */
function storedCard(): Table {
  const [first = '', ...others] = card?.greetings ?? [];
  const credits = parsed(card?.credits);
  const common = { name: card?.name, description: '', ...parsed(card?.definition), first_mes: first };
  const extensions = { ...cardExtensions(), world: card?.lorebook ?? '' };
  const data = { ...common, ...credits, alternate_greetings: others, extensions };
  return { ...common, avatar: card?.avatar, creatorcomment: credits['creator_notes'], tags: credits['tags'], data };
}

function describeCard(name: unknown): Table {
  if (!card || !isThisCard(name)) throw unavailable(phrase`any character but this chat's`);
  const credits = parsed(card.credits);
  return {
    avatar: card.avatar,
    version: credits['character_version'] ?? '',
    creator: credits['creator'] ?? '',
    creator_notes: credits['creator_notes'] ?? '',
    description: parsed(card.definition)['description'] ?? '',
    first_messages: [...card.greetings],
    worldbook: card.lorebook,
    extensions: { regex_scripts: storedRegexes().map(describeRegex), tavern_helper: helperData() },
  };
}

function parsed(json: string | null | undefined): Table {
  return json ? (JSON.parse(json) as Table) : {};
}
