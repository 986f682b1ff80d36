// Which chat is open, and Ember's data in it.
//
// While a chat loads, the host already names it but holds no messages, or another chat's
// metadata. Such a chat counts as closed, and nothing is written to it.

import { getCurrentUserHandle } from '/scripts/user.js';

import type { Effect, JsonValue, OpenedChat } from '../generated/protocol';
import { addToJournal, dropFromJournal, journalOf, refileJournal } from '../io/journal';
import { chatElement, context, currentAvatar, onHostEvent, type ChatData } from './context';
import { saveSoon } from './saving';

interface Open {
  key: string;
  integrity: string | undefined;
  data: ChatData | undefined;
}

/** Data objects that have been written to since the server sent them. */
const changedHere = new WeakSet<ChatData>();
let open: Open | undefined;

/** The character or group, and the chat's name. A character's index would not last. */
function keyOf(owner: string, name: string): string {
  return JSON.stringify([owner, name]);
}

/** The name in a key, for people to read. */
export function chatName(key: string): string {
  try {
    return String((JSON.parse(key) as string[])[1]);
  } catch {
    return key;
  }
}

function loadedChat(): Open | undefined {
  const { chat, chatMetadata, groupId, getCurrentChatId } = context();
  const name = getCurrentChatId();
  if (chat.length === 0 || !chatElement().querySelector('.mes') || (name && !chatMetadata.integrity)) return undefined;
  const owner = groupId ? `group:${groupId}` : (currentAvatar() ?? '');
  return { key: keyOf(owner, String(name ?? '')), integrity: chatMetadata.integrity, data: chatMetadata.ember };
}

function isLoaded(chat: Open | undefined): boolean {
  const loaded = loadedChat();
  return chat?.key === loaded?.key && chat?.integrity === loaded?.integrity && chat?.data === loaded?.data;
}

export function chatHasChanged(): boolean {
  return !isLoaded(open);
}

/** A test for whether the chat that is open now still is. */
export function whileOpen(): () => boolean {
  const chat = open;
  return () => chat !== undefined && isLoaded(chat);
}

/** Takes up whichever chat is loaded. */
export function openLoadedChat(): OpenedChat | undefined {
  open = loadedChat();
  if (!open) return undefined;
  return {
    key: open.key,
    stored: (open.data ?? null) as JsonValue,
    fromServer: !open.data || !changedHere.has(open.data),
    journal: journalOf(getCurrentUserHandle(), open.key),
    earlier: JSON.stringify(context().chatMetadata.emberV4 ?? null),
  };
}

export async function storeEntry({ version, key, entry }: Extract<Effect, { kind: 'store' }>): Promise<void> {
  if (!open) throw new Error('no chat is open');
  // A chat that has just closed gets the entry from the journal when it is opened again.
  if (isLoaded(open)) {
    const data = (open.data = context().chatMetadata.ember ??= { version, entries: {} });
    data.entries[key] = entry;
    changedHere.add(data);
    saveSoon(whileOpen());
  }
  // A chat without a name has no file to catch up with.
  if (open.key !== keyOf('', '')) await addToJournal({ user: getCurrentUserHandle(), chat: open.key, key, entry });
}

export async function trimJournal(keys: string[]): Promise<void> {
  if (open) await dropFromJournal(getCurrentUserHandle(), open.key, keys);
}

/** Keeps the journal in step with chat files that are renamed or deleted. */
export function followChatFiles(reopen: () => void): void {
  const refile = async (to: (owner: string, name: string) => [string, string] | undefined): Promise<void> => {
    const moved = await refileJournal(getCurrentUserHandle(), (key) => {
      const place = to(...(JSON.parse(key) as [string, string]));
      return place && keyOf(...place);
    });
    if (open && moved.has(open.key)) reopen();
  };
  const bare = (file: string): string => String(file).replace(/\.jsonl$/, '');

  onHostEvent('CHAT_RENAMED', (event: { avatarId: string; groupId: string | null; oldFileName: string; newFileName: string }) => {
    const renamed = event.groupId ? `group:${event.groupId}` : event.avatarId;
    return refile((owner, name) => [owner, owner === renamed && name === bare(event.oldFileName) ? bare(event.newFileName) : name]);
  });
  onHostEvent('CHARACTER_RENAMED', (before: string, after: string) => refile((owner, name) => [owner === before ? after : owner, name]));
  for (const event of ['CHAT_DELETED', 'GROUP_CHAT_DELETED']) {
    onHostEvent(event, (deleted: string) => refile((owner, name) => (name === bare(deleted) ? undefined : [owner, name])));
  }
}
