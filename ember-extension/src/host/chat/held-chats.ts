// The chats that this tab holds, with what it has loaded from their files and has sent there.
//
// A chat that has been left stays here until the runtime has nothing more to save of it.

import type { ChatAddress, FileSummary, MessagePrint } from '../../generated/protocol';
import { chatElement, context, onHostEvent, type Message, type Metadata } from '../api/context';
import { host } from '../api/modules';

export interface ChatContent {
  metadata: Metadata;
  messages: Message[];
}

export interface HeldChat extends ChatContent {
  instance: number;
  address: ChatAddress;
  speaker: string;
  /** What its next save will carry. No file has it yet, so a chat that is loaded anew has another. */
  mark: string;
  known: FileSummary[];
  /** Each message as the file is last known to have had it. */
  saved: WeakMap<Message, Pick<Message, 'mes' | 'send_date' | 'swipes'>>;
  /** Its file has moved on, and must not be written. */
  isBehind: boolean;
}

/** A request that was given up can still arrive, so the latest few count as this tab's. */
const KNOWN = 20;
/** What the server says of a message without text. */
const NO_TEXT = '[The message is empty]';

const page = crypto.getRandomValues(new Uint32Array(2)).join('');
const chats = new Map<number, HeldChat>();
let latest: HeldChat | undefined;
let lastNumber = 0;
/** The name and integrity of a chat that is known to have no messages. */
let emptyChat: string | undefined;

/** Before the listeners that look at the page. */
export function watchEmptyChats(): void {
  const note = (): void => {
    const { chat, chatMetadata, getCurrentChatId } = context();
    if (chat.length === 0 && getCurrentChatId()) emptyChat = `${getCurrentChatId()}/${chatMetadata.integrity}`;
  };
  for (const name of ['CHAT_CHANGED', 'MESSAGE_DELETED']) onHostEvent(name, note);
  note();
}

/** Whether the host's messages are a chat's. Between two chats there are none either, but the host has not said so. */
export function isShown(): boolean {
  const { chat, chatMetadata, getCurrentChatId } = context();
  if (chat.length === 0 || !chatElement().querySelector('.mes'))
    return emptyChat === `${getCurrentChatId()}/${chatMetadata.integrity}`;
  emptyChat = undefined;
  return true;
}

/** Takes up a chat that has just come from its file. */
export function hold(address: ChatAddress, content: ChatContent): HeldChat {
  const [instance, known] = [++lastNumber, [summaryOf(content)]];
  const { name2: speaker } = context();
  latest = { ...content, instance, address, speaker, mark: '', known, saved: copyOf(content), isBehind: false };
  chats.set(instance, latest);
  renewMark(latest);
  return latest;
}

/** The one that is in the host's memory, brought up to date. The host empties its list as it leaves a chat. */
export function heldChat(): HeldChat | undefined {
  const { chat, chatMetadata } = context();
  if (!latest || !isInHost(latest)) return undefined;
  return isShown() ? Object.assign(latest, { messages: [...chat], metadata: chatMetadata }) : latest;
}

export function isInHost({ mark, address }: HeldChat): boolean {
  const { chatMetadata, getCurrentChatId } = context();
  return chatMetadata.emberSave === mark && String(getCurrentChatId()) === address.name;
}

export function leftChat(instance: number): HeldChat | undefined {
  return chats.get(instance);
}

export function forgetChat(instance: number): void {
  chats.delete(instance);
}

/** The chat has just been serialized for a save. Gives what to call once the server has that. */
export function noteSaving(chat: HeldChat): () => void {
  chat.known = [...chat.known.slice(-KNOWN), summaryOf(chat)];
  renewMark(chat);
  const copy = copyOf(chat);
  return () => (chat.saved = copy);
}

export function summaryOf({ metadata, messages }: ChatContent): FileSummary {
  return { mark: markIn(metadata), messages: messages.length, last: printOf(messages.at(-1)) };
}

export function markIn({ emberSave }: Metadata): string | null {
  return typeof emberSave === 'string' ? emberSave : null;
}

export function printOf(message: Pick<Message, 'mes' | 'send_date'> | undefined): MessagePrint {
  return {
    sentAt: message?.send_date ? String(message.send_date) : null,
    text: host.getStringHash(String(message?.mes || NO_TEXT)),
  };
}

function renewMark(chat: HeldChat): void {
  chat.metadata.emberSave = chat.mark = `${page}.${++lastNumber}`;
}

function copyOf({ messages }: ChatContent): HeldChat['saved'] {
  return new WeakMap(
    messages.map((message) => {
      const { mes, send_date, swipes } = message;
      return [message, { mes, send_date, swipes: Array.isArray(swipes) ? [...swipes] : [] }];
    }),
  );
}
