// Tells the runtime what is in the page, whenever that may have changed.

import type { MessageView } from '../generated/protocol';
import { chatElement, context, externalMediaAllowed, onHostEvent } from '../host/context';
import { isStreaming, PENDING_ATTRIBUTE, SLOT_ATTRIBUTE } from '../host/formatter';
import { describeMessage, indexOf, redrawMessage, revisionOf } from '../host/messages';
import { chatHasChanged, followChatFiles, openLoadedChat } from '../host/open-chat';
import { send } from '../runtime';
import { status } from '../status';
import { collectSlots, dropAllSlots, type Slot } from './slots';

/** Things that change a message or a setting, but not always the page. */
const HINTS = ['CHAT_CHANGED', 'MESSAGE_SWIPED', 'MESSAGE_DELETED', 'MESSAGE_UPDATED', 'MESSAGE_SWIPE_DELETED', 'SETTINGS_UPDATED'];
const STREAM_ENDS = ['GENERATION_ENDED', 'GENERATION_STOPPED', 'GROUP_WRAPPER_FINISHED'];

/** The revision that the runtime last heard of, for each message that has slots. */
let reported = new Map<number, number>();

export function watchChat(): void {
  new MutationObserver((records) => {
    if (records.some(matters)) refresh();
  }).observe(chatElement(), { subtree: true, childList: true, attributeFilter: ['mesid', 'is_system', SLOT_ATTRIBUTE] });
  for (const name of HINTS) onHostEvent(name, refresh);
  for (const name of STREAM_ENDS) onHostEvent(name, () => setTimeout(redrawLeftovers));
  followChatFiles(reopen);
  // Ember can be installed, or slow to load, with a chat already drawn.
  redrawAll();
  reopen();
}

export function refresh(): void {
  if (chatHasChanged()) return reopen();
  const { chat } = context();
  const slots = collectSlots();
  const messages: MessageView[] = [];
  let authors = '';
  reported = new Map();
  for (const [index, message] of chat.entries()) {
    authors += message.is_user ? 'u' : 'c';
    const own = slots.get(index);
    if (!own && !message.extra?.ember) continue;
    const streaming = index === chat.length - 1 && isStreaming(index);
    const view = { ...describeMessage(message, index), streaming, slots: own ?? [] };
    if (own) reported.set(index, view.revision);
    messages.push(view);
  }
  send({ kind: 'page', page: { authors, messages, externalMedia: externalMediaAllowed() } });
}

/** Before an app's call is heard: its message may have changed without a trace in the page. */
export function refreshIfStale({ element }: Slot): void {
  const index = indexOf(element);
  const message = context().chat[index];
  if (chatHasChanged() || !element.isConnected || !message || reported.get(index) !== revisionOf(message)) refresh();
}

/** Draws every message again and starts its apps anew, as after a change of settings. */
export function startOver(): void {
  redrawAll();
  if (status.phase !== 'failed') reopen();
}

function reopen(): void {
  // In two steps, so that the closing chat's last writes are filed under its own name.
  send({ kind: 'chatClosed' });
  dropAllSlots();
  const chat = openLoadedChat();
  if (!chat) return;
  send({ kind: 'chatOpened', chat });
  refresh();
}

function redrawAll(): void {
  for (const element of chatElement().querySelectorAll(':scope > .mes')) redrawMessage(indexOf(element));
}

/** A stream that fails gets no final drawing, which would leave its placeholders for good. */
function redrawLeftovers(): void {
  const pending = chatElement().querySelectorAll(`[${PENDING_ATTRIBUTE}]`);
  for (const index of new Set([...pending].map(indexOf))) {
    if (!isStreaming(index)) redrawMessage(index);
  }
}

/** A streaming message changes thirty times a second, and has no slots. */
function matters({ type, target, addedNodes, removedNodes }: MutationRecord): boolean {
  if (type === 'attributes' || target === chatElement()) return true;
  const text = (target as Element).closest('.mes_text');
  if (text) return reported.has(indexOf(text)) || text.querySelector(`[${SLOT_ATTRIBUTE}]`) !== null;
  return [...addedNodes, ...removedNodes].some((node) => node instanceof Element && node.matches('.mes_text, :has(.mes_text)'));
}
