// Which chat is open, and Ember's data in it.
//
// While a chat loads, the host already names it but holds no messages, or another chat's
// metadata. Such a chat counts as closed, and nothing is written to it.

import type { ChatAddress, Effect, JsonValue, OpenedChat } from '../../generated/protocol';
import { chatElement, context, currentAvatar, type ChatData, type Metadata } from '../api/context';

interface Open {
  address: ChatAddress;
  integrity: string | null;
  instance: number;
  data: ChatData | undefined;
}

/** Data objects that have been written to since the server sent them. */
const changedHere = new WeakSet<ChatData>();
/** A temporary chat is known only by its metadata object. */
const instances = new WeakMap<Metadata, number>();
let lastInstance = 0;
let open: Open | undefined;

export function isChatOpen(): boolean {
  return open !== undefined;
}

export function chatHasChanged(): boolean {
  return !isLoaded(open);
}

/** A test for whether the chat that is open now still is. */
export function whileOpen(): () => boolean {
  const chat = open;
  return () => chat !== undefined && isLoaded(chat);
}

/** Nothing for a temporary chat, which has no file. */
export function openChatFile(): ChatAddress | undefined {
  return open?.address.name ? open.address : undefined;
}

/** Takes up whichever chat is loaded. */
export function openLoadedChat(): Omit<OpenedChat, 'journal' | 'branchOf'> | undefined {
  open = loadedChat();
  if (!open) return undefined;
  const { data, ...chat } = open;
  return {
    ...chat,
    stored: (data ?? null) as JsonValue,
    fromServer: !data || !changedHere.has(data),
    earlier: JSON.stringify(context().chatMetadata.emberV4 ?? null),
  };
}

/** A chat that has just closed gets the change from the journal when it is opened again. */
export function storeInChat({ version, entries, pages }: Extract<Effect, { kind: 'storeInChat' }>): void {
  if (!open || !isLoaded(open)) return;
  const data = (open.data = Object.assign((context().chatMetadata.ember ??= { version, entries: {} }), {
    version,
    pages,
  }));
  for (const [key, entry] of entries) {
    if (entry) data.entries[key] = entry;
    else delete data.entries[key];
  }
  changedHere.add(data);
}

function loadedChat(): Open | undefined {
  const { chat, chatMetadata, groupId, getCurrentChatId } = context();
  const name = String(getCurrentChatId() ?? '') || null;
  if (chat.length === 0 || !chatElement().querySelector('.mes') || (name && !chatMetadata.integrity)) return undefined;
  if (!name && !instances.has(chatMetadata)) instances.set(chatMetadata, ++lastInstance);
  return {
    address: { character: groupId ? null : currentAvatar(), group: groupId ? String(groupId) : null, name },
    integrity: chatMetadata.integrity ? String(chatMetadata.integrity) : null,
    instance: instances.get(chatMetadata) ?? 0,
    data: chatMetadata.ember,
  };
}

function isLoaded(chat: Open | undefined): boolean {
  const loaded = loadedChat();
  const name = (each: Open | undefined): string => JSON.stringify([each?.address, each?.integrity, each?.instance]);
  return name(chat) === name(loaded) && chat?.data === loaded?.data;
}
