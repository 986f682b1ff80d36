// What the tracker reads of the open chat and its cards, and the one thing that it writes to a card.

import type { StorySource, TrackerSetup } from '../../generated/protocol';
import { context, type Character } from '../api/context';
import { host } from '../api/modules';
import { post } from '../api/server';
import { presentCharacters } from '../data/characters';
import { asTable } from '../data/tables';

/** Once a chat has had one, its replies may hold blocks that the reader is not to see. */
export function hasTracker(): boolean {
  return context().chatMetadata.ember?.entries?.['tracker'] !== undefined;
}

export function storySource(): StorySource {
  const { chat, name1: user } = context();
  const describe = ({ name, description, personality, scenario }: Character): string =>
    [name, description, personality, scenario]
      .filter((text) => typeof text === 'string' && text)
      .join('\n')
      .replaceAll(/\{\{(user|char)\}\}/gi, (_, who: string) => (who.toLowerCase() === 'user' ? user : name));
  // Hidden messages are part of the story. The host's own notices have a type.
  const told = chat.filter(({ is_system: isHidden, extra }) => !isHidden || !extra?.['type']);
  return {
    user,
    about: presentCharacters().map(describe).join('\n\n'),
    messages: told.map(({ name, mes }) => [String(name), String(mes ?? '')]),
    tokens: Math.max(Math.floor(host.getMaxPromptTokens()) || 0, 0),
  };
}

export function readsChinese(): boolean {
  return host.getCurrentLocale().startsWith('zh');
}

/** The picture of the character of this name, if they are in the chat. */
export function portraitOf(name: string): string | undefined {
  const avatar = presentCharacters().find((each) => each.name.toLowerCase() === name.toLowerCase())?.avatar;
  return avatar && context().getThumbnailUrl('avatar', avatar);
}

/** Nothing in a group. */
export function soleCharacter(): Character | undefined {
  return context().groupId ? undefined : presentCharacters()[0];
}

export async function writeIntoCard(character: Character, tracker: TrackerSetup): Promise<void> {
  // The server merges objects and replaces lists, so whatever else the card has stays.
  const extensions = { ember: { tracker } };
  await post('/api/characters/merge-attributes', { avatar: character.avatar, data: { extensions } });
  const withTracker = (data: Character['data']): Character['data'] => ({
    ...data,
    extensions: { ...data?.extensions, ember: { ...asTable(data?.extensions?.['ember']), tracker } },
  });
  character.data = withTracker(character.data);
  // The host's editor saves the card from these two copies.
  const stored = JSON.parse(character.json_data ?? '{}') as Pick<Character, 'data'>;
  character.json_data = JSON.stringify({ ...stored, data: withTracker(stored.data) });
  const editor = document.querySelector<HTMLInputElement>('#character_json_data');
  if (editor && soleCharacter() === character) editor.value = character.json_data;
}
