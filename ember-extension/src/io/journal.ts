// The writes that the server may not have yet.
//
// Each tab has all of it in memory, so that a chat opens at once, and tells the others what it changes.

import type { JournalLine } from '../generated/protocol';
import { transact } from './database';

/** As it is stored. A line of format 1 has no page. */
interface Row {
  user: string;
  chat: string;
  key: string;
  entry: { json: string | null; at: number; page?: string | null };
}

interface Change {
  leaving: Row[];
  arriving: Row[];
}

const otherTabs = new BroadcastChannel('ember.journal');
const rows = new Map<string, Row>();
let currentUser: () => string;

/** Without IndexedDB apps still run, and each write says why it fails. */
export async function loadJournal(user: () => string): Promise<void> {
  currentUser = user;
  otherTabs.onmessage = ({ data }: MessageEvent<Change>) => remember(data);
  const arriving = await transact('journal', 'readonly', (store) => store.getAll() as IDBRequest<Row[]>).catch(
    () => [],
  );
  remember({ leaving: [], arriving });
}

export function journalOf(chat: string): JournalLine[] {
  return rowsOf(chat).map(({ key, entry: { json, at, page = null } }) => ({ key, json, at, page }));
}

/** The keys of the chats that have lines. */
export function journalChats(): string[] {
  return [...new Set(rowsOf(undefined).map(({ chat }) => chat))];
}

export async function addToJournal(chat: string, lines: JournalLine[]): Promise<void> {
  if (lines.length === 0) return;
  const arriving = lines.map(({ key, ...entry }) => ({ user: currentUser(), chat, key, entry }));
  const replaced = arriving.flatMap((row) => rows.get(idOf(row)) ?? []);
  try {
    await store({ leaving: [], arriving });
  } catch (error) {
    remember({ leaving: arriving, arriving: replaced });
    throw error;
  }
}

/** `lines` are keys, each with the time up to which its line is needless. */
export function trimJournal(chat: string, lines: [string, number][]): void {
  const upTo = new Map(lines);
  tidy({ leaving: rowsOf(chat).filter(({ key, entry }) => entry.at <= (upTo.get(key) ?? -1)), arriving: [] });
}

export function refileJournal(from: string, to: string | null): void {
  const leaving = rowsOf(from);
  tidy({ leaving, arriving: to === null ? [] : leaving.map((row) => ({ ...row, chat: to })) });
}

function tidy(change: Change): void {
  if (change.leaving.length > 0)
    store(change).catch((error: unknown) => console.warn('Ember could not tidy its journal.', error));
}

async function store(change: Change): Promise<void> {
  remember(change);
  await transact('journal', 'readwrite', (store) => {
    for (const { user, chat, key, entry } of change.leaving) {
      // Another tab may have written a newer value.
      const stored = store.get([user, chat, key]) as IDBRequest<Row | undefined>;
      stored.onsuccess = () => stored.result?.entry.at === entry.at && store.delete([user, chat, key]);
    }
    for (const row of change.arriving) store.put(row);
    // A page that is closing has no further turn in which the transaction could end by itself.
    if (change.leaving.length === 0) store.transaction.commit();
  });
  otherTabs.postMessage(change);
}

function remember({ leaving, arriving }: Change): void {
  for (const row of leaving) if (rows.get(idOf(row))?.entry.at === row.entry.at) rows.delete(idOf(row));
  for (const row of arriving) if ((rows.get(idOf(row))?.entry.at ?? 0) <= row.entry.at) rows.set(idOf(row), row);
}

function rowsOf(wanted: string | undefined): Row[] {
  const own = currentUser();
  return [...rows.values()].filter(({ user, chat }) => user === own && (wanted ?? chat) === chat);
}

function idOf({ user, chat, key }: Row): string {
  return JSON.stringify([user, chat, key]);
}
