// The writes that the server may not have yet. Read once at start, so that a chat opens at once.

import type { Entry } from '../generated/protocol';
import { transact } from './database';

interface Line {
  user: string;
  chat: string;
  key: string;
  entry: Entry;
}

let lines: Line[] = [];

/** Without IndexedDB apps still run, and each write says why it fails. */
export async function loadJournal(): Promise<void> {
  lines = await transact('journal', 'readonly', (store) => store.getAll() as IDBRequest<Line[]>).catch(() => []);
}

export function journalOf(user: string, chat: string): Record<string, Entry> {
  return Object.fromEntries(lines.filter((line) => line.user === user && line.chat === chat).map(({ key, entry }) => [key, entry]));
}

export async function addToJournal(added: Line): Promise<void> {
  lines = lines.filter(({ user, chat, key }) => key !== added.key || chat !== added.chat || user !== added.user);
  lines.push(added);
  await transact('journal', 'readwrite', (store) => store.put(added));
}

export async function dropFromJournal(user: string, chat: string, keys: string[]): Promise<void> {
  const dropped = new Set(keys);
  await replace(lines.filter((line) => line.user === user && line.chat === chat && dropped.has(line.key)), []);
}

/** Files each line under the chat that `to` names, or drops it. Gives the chats that gained lines. */
export async function refileJournal(user: string, to: (chat: string) => string | undefined): Promise<Set<string>> {
  const leaving = lines.filter((line) => line.user === user && to(line.chat) !== line.chat);
  const arriving = leaving.flatMap((line) => {
    const chat = to(line.chat);
    return chat === undefined ? [] : [{ ...line, chat }];
  });
  if (leaving.length > 0) await replace(leaving, arriving);
  return new Set(arriving.map(({ chat }) => chat));
}

function replace(leaving: Line[], arriving: Line[]): Promise<void> {
  const gone = new Set(leaving);
  lines = [...lines.filter((line) => !gone.has(line)), ...arriving];
  return transact('journal', 'readwrite', (store) => {
    for (const { user, chat, key, entry } of leaving) {
      // Another tab may have written a newer value since this one read the journal.
      const stored = store.get([user, chat, key]) as IDBRequest<Line | undefined>;
      stored.onsuccess = () => stored.result?.entry.at === entry.at && store.delete([user, chat, key]);
    }
    for (const line of arriving) store.put(line);
  });
}
