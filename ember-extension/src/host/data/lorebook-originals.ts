// Takes what apps have done out of a lorebook, and out of the copies of it that cards carry.

import { restoredCopy, restoredLorebook } from '../../generated/ember_wasm';
import type { JsonValue } from '../../generated/protocol';
import { encode } from '../../runtime';
import { context, type Character } from '../api/context';
import { post } from '../api/server';
import { storedCharacter } from './characters';
import { createLorebook, loadLorebook, saveLorebook } from './lorebooks';

export function hasAppChanges(file: unknown): boolean {
  return Boolean((Object(file) as { ember?: unknown }).ember);
}

/**
 * With `copyName`, the book as it is now is first kept under a name like that, which is `copy`.
 * Gives nothing for a book that cannot be read.
 */
export async function restoreLorebook(name: string, copyName?: string): Promise<{ copy?: string } | undefined> {
  const played = await loadLorebook(name);
  const restored = restoredLorebook(encode(played));
  if (restored === undefined) return undefined;
  const copy = copyName === undefined ? undefined : await createLorebook(copyName, played);
  // The cards first: if one fails, the book still offers Restore.
  for (const character of context().characters)
    if (character.data?.extensions?.['world'] === name) await restoreInCard(character, name, restored);
  await saveLorebook(name, JSON.parse(restored) as JsonValue);
  return { copy };
}

/** The card is read anew and only its book is written, since this tab's copy may be an old one. */
async function restoreInCard(character: Character, name: string, file: string): Promise<void> {
  const { avatar } = character;
  const stored = await storedCharacter(avatar);
  const book = stored.data?.character_book;
  const restored = book?.name === name ? restoredCopy(file, encode(book.entries)) : undefined;
  if (restored === undefined) return;
  const entries: unknown = JSON.parse(restored);
  await post('/api/characters/merge-attributes', { avatar, data: { character_book: { entries } } });
  if (character.data?.character_book) character.data.character_book.entries = entries;
}
