// The host's characters, by their avatars.

import { context, type Character } from '../api/context';
import { host } from '../api/modules';
import { post } from '../api/server';

/** The avatars of the open chat's character, or of its group's members. */
export function presentAvatars(): string[] {
  return presentCharacters().map(({ avatar }) => avatar);
}

export function presentCharacters(): Character[] {
  const { groups, groupId, characters, characterId } = context();
  if (!groupId) return [characters[Number(characterId ?? NaN)] ?? []].flat();
  const members = groups.find(({ id }) => id === groupId)?.members ?? [];
  return members.flatMap((avatar) => characters.find((character) => character.avatar === avatar) ?? []);
}

export function characterOf(avatar: string | null | undefined): Character | undefined {
  return context().characters.find((character) => character.avatar === avatar);
}

export function characterName(avatar: string): string | undefined {
  return characterOf(avatar)?.name;
}

export function groupName(id: string): string | undefined {
  return context().groups.find((group) => group.id === id)?.name;
}

/** As the server has it, since this tab's copy may be an old one. */
export async function storedCharacter(avatar: string): Promise<Character> {
  return (await (await post('/api/characters/get', { avatar_url: avatar })).json()) as Character;
}

/** The lorebook that the card names as its own, whether or not there is one of that name. */
export function primaryBookOf({ data }: Character): string | undefined {
  const world = data?.extensions?.['world'];
  return typeof world === 'string' && world !== '' ? world : undefined;
}

/** The lorebooks that the user has added to a character, beside the card's own. */
export function extraBooksOf(avatar: string | null | undefined): string[] {
  return host.world_info.charLore?.find(({ name }) => name === avatar?.replace(/\.[^.]+$/, ''))?.extraBooks ?? [];
}
