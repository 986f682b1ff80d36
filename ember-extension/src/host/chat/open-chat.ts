// Which chat is open, and Ember's data in it.
//
// While a chat loads, the host already names it but holds no messages, or another chat's
// metadata. Such a chat counts as closed, and nothing is written to it.

import type { ChatAddress, Effect, JsonValue, OpenedChat } from '../../generated/protocol';
import { context, currentAvatar, type ChatData, type Metadata } from '../api/context';
import { giveUpUpload } from './chat-file';
import { heldChat, hold, isInHost, isShown, leftChat, type HeldChat } from './held-chats';

interface Open {
  address: ChatAddress;
  integrity: string | null;
  instance: number;
  data: ChatData | undefined;
  /** A temporary chat has no file, and so is not held. */
  held?: HeldChat;
}

/** Data objects that have been written to since the server sent them. */
const changedHere = new WeakSet<ChatData>();
/** A temporary chat is known only by its metadata object. */
const instances = new WeakMap<Metadata, number>();
/** Held chats are numbered upwards. */
let lastInstance = 2 ** 31;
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

/** Takes up whichever chat is loaded. */
export function openLoadedChat(): Omit<OpenedChat, 'journal' | 'branchOf'> | undefined {
  open = loadedChat();
  if (!open) return undefined;
  const { address, integrity, data } = open;
  if (address.name) open.held = heldChat() ?? holdLoadedChat(address);
  return {
    address,
    integrity,
    instance: open.held?.instance ?? open.instance,
    stored: (data ?? null) as JsonValue,
    fromServer: !data || !changedHere.has(data),
    earlier: JSON.stringify(context().chatMetadata.emberV4 ?? null),
  };
}

export function storeInChat({ left, version, entries, pages }: Extract<Effect, { kind: 'storeInChat' }>): void {
  const own = left === null && open && isLoaded(open) ? open : undefined;
  const metadata = left === null ? own && context().chatMetadata : leftChat(left)?.metadata;
  if (!metadata) return;
  const data = Object.assign((metadata.ember ??= { version, entries: {} }), { version, pages });
  if (own) own.data = data;
  for (const [key, entry] of entries) {
    if (entry) data.entries[key] = entry;
    else delete data.entries[key];
  }
  changedHere.add(data);
}

function holdLoadedChat(address: ChatAddress): HeldChat {
  // What was left unsaved there comes from the journal now.
  giveUpUpload(address);
  const { chat, chatMetadata } = context();
  return hold(address, { messages: [...chat], metadata: chatMetadata });
}

function loadedChat(): Open | undefined {
  const { chatMetadata, groupId, getCurrentChatId } = context();
  const name = String(getCurrentChatId() ?? '') || null;
  if (!isShown() || (name && !chatMetadata.integrity)) return undefined;
  if (!name && !instances.has(chatMetadata)) instances.set(chatMetadata, --lastInstance);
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
  return name(chat) === name(loaded) && chat?.data === loaded?.data && (!chat?.held || isInHost(chat.held));
}
