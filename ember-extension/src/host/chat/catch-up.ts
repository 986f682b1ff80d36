// Puts a chat's file that has moved on in the place of what this tab holds.
//
// The host's own reload empties the chat first, and if its request then fails, saves the greeting
// over the file. Here nothing changes until the file has arrived. The draft is not touched.

import { placeOwnChanges } from '../../generated/ember_wasm';
import { refresh } from '../../page/watch';
import { decode, encode, send } from '../../runtime';
import { context, emitHostEvent, type Message } from '../api/context';
import { host } from '../api/modules';
import { t, toast } from '../api/widgets';
import { isBusy } from './busy';
import { giveUpUpload, readChatFile, until } from './chat-file';
import { heldChat, hold, isInHost, printOf, type ChatContent, type HeldChat } from './held-chats';
import { setText } from './messages';
import { noteCarriedOver } from './mirror';

/** From the start of a generation until the host counts as busy. */
const STARTING_MS = 2_000;

/** The runtime and a message that is being sent may want the same file at once. */
const downloads = new Map<HeldChat, Promise<ChatContent | undefined>>();
let running: Promise<void> | undefined;
let notBefore = 0;

export async function catchUpWhenIdle(): Promise<void> {
  const chat = heldChat();
  while (chat && isInHost(chat)) {
    await until(() => !isInHost(chat) || isIdle());
    if (await catchUp(chat, isIdle)) return;
  }
}

/** Gives false if `mayReplace` no longer held when the file had arrived. */
export async function catchUp(chat: HeldChat, mayReplace: () => boolean): Promise<boolean> {
  const file = isInHost(chat) ? await download(chat) : undefined;
  if (running) await running;
  if (!isInHost(chat)) return true;
  if (!mayReplace()) return false;
  if (file) await (running = replace(chat, file).finally(() => (running = undefined)));
  else chat.isBehind = false;
  return true;
}

/** A generation that has begun on the old messages must not go on with the new ones. */
export function putOffCatchingUp(): void {
  notBefore = Date.now() + STARTING_MS;
}

/** An editor or a dialog holds the position of a message, and perhaps text that is nowhere else. */
export function isUserAtWork(): boolean {
  return document.querySelector('#chat .edit_textarea, #chat .reasoning_edit_textarea, dialog[open]') !== null;
}

function download(chat: HeldChat): Promise<ChatContent | undefined> {
  const file = downloads.get(chat) ?? readChatFile(chat.address).finally(() => downloads.delete(chat));
  downloads.set(chat, file);
  return file;
}

function isIdle(): boolean {
  return !isBusy() && !host.isChatSaving && !isUserAtWork() && Date.now() >= notBefore;
}

async function replace(old: HeldChat, file: ChatContent): Promise<void> {
  old.isBehind = true;
  giveUpUpload(old.address);
  await host.clearChat();
  if (!isInHost(old)) return;
  const own = ownChanges(old);
  file.metadata.integrity ||= String(context().chatMetadata.integrity);
  hold(old.address, file);
  const hasAdded = addOwnChanges(own, old, file.messages);
  file.messages.forEach((message) => host.ensureMessageMediaIsArray(message));
  const { chat } = context();
  chat.length = 0;
  for (const message of file.messages) chat.push(message);
  host.updateChatMetadata(file.metadata, true);
  await host.printMessages();
  refresh();
  if (hasAdded) send({ kind: 'chatFile', event: { kind: 'unsaved' } });
  toast('info', t`This chat went on in another tab or on another device, and is now up to date here.`);
  await host.loadItemizedPrompts(context().getCurrentChatId());
  await emitHostEvent('CHAT_CHANGED', context().getCurrentChatId());
}

/** The messages with text that this tab has never saved. The host makes the greeting of an untouched chat anew. */
function ownChanges({ saved }: HeldChat): Message[] {
  const { chat, chatMetadata } = context();
  const isSaved = (message: Message): boolean =>
    [saved.get(message)?.mes, ...(saved.get(message)?.swipes ?? [])].includes(message.mes);
  return chatMetadata.tainted ? chat.filter((message) => !isSaved(message)) : [];
}

/** Returns whether that has changed anything. */
function addOwnChanges(own: Message[], { saved }: HeldChat, messages: Message[]): boolean {
  if (own.length === 0) return false;
  const changes = own.map((now) => ({ was: saved.has(now) ? printOf(saved.get(now)) : null, now: printOf(now) }));
  const places = decode(placeOwnChanges(encode(changes), encode(messages.map((message) => printOf(message)))));
  for (const [at, place] of places.entries()) {
    const message = own[at] as Message;
    if (place.kind !== 'arrived') noteCarriedOver(message);
    if (place.kind === 'end') messages.push(message);
    if (place.kind !== 'instead') continue;
    const theirs = messages[place.index] as Message;
    // After a mere edit, the variables that the other device has left there still hold.
    if ((message.swipes?.length ?? 1) > (theirs.swipes?.length ?? 1)) messages[place.index] = message;
    else {
      noteCarriedOver(theirs, theirs.mes);
      setText(theirs, message.mes);
    }
  }
  return places.some(({ kind }) => kind !== 'arrived');
}
