// Reads the lorebook entries that hold a card's initial values.

import type { BookData } from '../../generated/protocol';
import { extraBooksOf, presentCharacters } from './characters';
import { type Character } from '../api/context';
import { host } from '../api/modules';

interface Entry {
  comment?: unknown;
  content?: unknown;
}

/** The global books, then each character's primary book and their other ones. */
export function readInitialValues(marker: string): Promise<BookData[]> {
  const books = new Map<string, Character | undefined>(host.selected_world_info.map((name) => [name, undefined]));
  for (const character of presentCharacters()) {
    const primary = character.data?.extensions?.['world'] || character.data?.character_book?.name;
    if (typeof primary === 'string' && primary) books.set(primary, character);
    for (const name of extraBooksOf(character.avatar)) books.set(name, books.get(name));
  }
  return Promise.all(
    [...books].map(async ([name, owner]): Promise<BookData> => {
      const stored = Object.values((await host.loadWorldInfo(name))?.entries ?? {}) as Entry[];
      // Until a card's book has been imported, and the page reloaded, the host has an empty one.
      const embedded = owner?.data?.character_book?.entries;
      const all = stored.length === 0 && Array.isArray(embedded) ? (embedded as (Entry | null)[]) : stored;
      const entries = all.flatMap((entry): [string, string][] => {
        const { comment, content } = entry ?? {};
        if (typeof comment !== 'string' || typeof content !== 'string' || !comment.toLowerCase().includes(marker))
          return [];
        return [[comment, content]];
      });
      return { name, primary: owner !== undefined, entries };
    }),
  );
}
