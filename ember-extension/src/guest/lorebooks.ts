// Lorebooks: `ember`'s two calls, and Tavern Helper's under their new and old names.

import type { EntryShape, JsonValue } from '../generated/protocol';
import { boot, call } from './channel';

type Entry = { uid: number } & Record<string, unknown>;
type Updater = (entries: Entry[]) => unknown;

interface Change {
  entries?: unknown;
  remove?: number[];
  replace?: boolean;
}

export const lorebookApi = {
  readLorebook: async ({ name = null }: { name?: string | null } = {}) => ({ entries: await read(name, 'nested') }),
  writeLorebook: async ({ name = null, ...change }: Change & { name?: string | null } = {}) => ({
    uids: (await write(name, 'nested', change)).uids,
  }),
};

export const lorebookFunctions = {
  getCharWorldbookNames: characterBooks,
  getChatWorldbookName: () => boot.lorebooks.chat,
  getWorldbookNames: allBooks,
  getOrCreateChatWorldbook: (_chat?: unknown, name?: string) => openChatBook(name),
  getWorldbook: (name: string) => read(name, 'nested'),
  replaceWorldbook: async (name: string, entries: unknown) => void (await replace(name, 'nested', entries)),
  updateWorldbookWith: (name: string, updater: Updater) => update(name, 'nested', updater),
  async createWorldbookEntries(name: string, added: unknown) {
    const { entries, uids } = await create(name, 'nested', added);
    return { worldbook: entries, new_entries: entries.filter(({ uid }) => uids.includes(uid)) };
  },
  async deleteWorldbookEntries(name: string, matches: (entry: Entry) => boolean) {
    const gone = (await read(name, 'nested')).filter((entry) => matches(entry));
    const { entries } = await write(name, 'nested', { remove: gone.map(({ uid }) => uid) });
    return { worldbook: entries, deleted_entries: gone };
  },

  getCharLorebooks: characterBooks,
  getCurrentCharPrimaryLorebook: () => boot.lorebooks.primary,
  getChatLorebook: () => boot.lorebooks.chat,
  getLorebooks: allBooks,
  getOrCreateChatLorebook: openChatBook,
  async getLorebookEntries(name: string, { filter = 'none' }: { filter?: object | 'none' } = {}) {
    const wanted = filter === 'none' ? [] : Object.entries(filter);
    return (await read(name, 'flat')).filter((entry) => wanted.every(([field, part]) => has(entry[field], part)));
  },
  replaceLorebookEntries: async (name: string, entries: unknown) => void (await replace(name, 'flat', entries)),
  updateLorebookEntriesWith: (name: string, updater: Updater) => update(name, 'flat', updater),
  async setLorebookEntries(name: string, changes: Entry[]) {
    const known = new Set((await read(name, 'flat')).map(({ uid }) => uid));
    return (await write(name, 'flat', { entries: changes.filter(({ uid }) => known.has(uid)) })).entries;
  },
  async createLorebookEntries(name: string, added: unknown) {
    const { entries, uids } = await create(name, 'flat', added);
    return { entries, new_uids: uids };
  },
  createLorebookEntry: async (name: string, entry: unknown) => (await create(name, 'flat', [entry])).uids[0],
  deleteLorebookEntries: removeFlat,
  deleteLorebookEntry: async (name: string, uid: number) => (await removeFlat(name, [uid])).delete_occurred,
};

function characterBooks(): { primary: string | null; additional: string[] } {
  return { primary: boot.lorebooks.primary, additional: [...boot.lorebooks.additional] };
}

function allBooks(): string[] {
  return [...new Set(Object.values(boot.lorebooks).flat())].filter((name) => name !== null);
}

async function openChatBook(name: string | null = null): Promise<string> {
  return (boot.lorebooks.chat = (await call({ kind: 'openChatLorebook', name })).value as string);
}

async function read(name: string | null, shape: EntryShape): Promise<Entry[]> {
  return ((await call({ kind: 'readLorebook', name: name ?? null, shape })).value as { entries: Entry[] }).entries;
}

async function write(
  name: string | null,
  shape: EntryShape,
  { entries: given = [], remove = [], replace = false }: Change,
  whole = false,
): Promise<{ entries: Entry[]; uids: number[] }> {
  // The host stores a key that is a regular expression as its text.
  const json = JSON.stringify(given, (_, part: unknown) => (part instanceof RegExp ? String(part) : part));
  const entries = JSON.parse(json) as JsonValue;
  const { value } = await call({ kind: 'writeLorebook', name: name ?? null, shape, entries, remove, replace, whole });
  return { entries: [], ...(value as { uids: number[] }) };
}

/** Without entries the call is refused, and does not empty the book. */
async function replace(name: string, shape: EntryShape, entries: unknown): Promise<Entry[]> {
  return (await write(name, shape, { entries: entries ?? null, replace: true }, shape === 'nested')).entries;
}

async function update(name: string, shape: EntryShape, updater: Updater): Promise<Entry[]> {
  return replace(name, shape, await updater(await read(name, shape)));
}

function create(name: string, shape: EntryShape, added: unknown): ReturnType<typeof write> {
  const entries = Array.isArray(added) ? added.map((entry: object) => ({ ...entry, uid: null })) : null;
  return write(name, shape, { entries }, shape === 'nested');
}

async function removeFlat(name: string, remove: number[]): Promise<{ entries: Entry[]; delete_occurred: boolean }> {
  const occurred = (await read(name, 'flat')).some(({ uid }) => remove.includes(uid));
  return { entries: (await write(name, 'flat', { remove })).entries, delete_occurred: occurred };
}

function has(value: unknown, part: unknown): boolean {
  if (Array.isArray(value)) return [part].flat().every((each) => value.includes(each));
  return typeof value === 'string' ? value.includes(String(part)) : value === part;
}
