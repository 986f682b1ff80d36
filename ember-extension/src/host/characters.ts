// Characters, as the settings name them.

import { context, currentAvatar } from './context';

/** The avatars of the open chat's character, or of its group's members. */
export function presentAvatars(): string[] {
  const { groups, groupId } = context();
  if (groupId) return groups.find(({ id }) => id === groupId)?.members ?? [];
  const avatar = currentAvatar();
  return avatar ? [avatar] : [];
}

export function characterName(avatar: string): string | undefined {
  return context().characters.find((character) => character.avatar === avatar)?.name;
}
