// Reads and touches up single messages.

import type { Mark, SpeakerRole } from '../../generated/protocol';
import { context, hasLaterMark, MARK_VERSION, type Extra, type Message } from '../api/context';

const revisions = new WeakMap<Message, { mes: string; swipe: number; revision: number }>();
let lastRevision = 0;
const drawnSwipes = new WeakMap<Message, number>();

/** A number that changes when the message's text or swipe does. */
export function revisionOf(message: Message): number {
  const swipe = swipeOf(message);
  let known = revisions.get(message);
  if (!known || known.mes !== message.mes || known.swipe !== swipe) {
    known = { mes: message.mes, swipe, revision: ++lastRevision };
    revisions.set(message, known);
  }
  return known.revision;
}

export function swipeOf({ swipe_id: swipe }: Message): number {
  return Number.isSafeInteger(swipe) ? Math.min(Math.max(swipe as number, 0), 0xffff) : 0;
}

export function roleOf({ is_user: isUser, extra }: Pick<Message, 'is_user' | 'extra'>): SpeakerRole {
  return extra?.['type'] === 'narrator' ? 'system' : isUser ? 'user' : 'assistant';
}

/** With a swipe in the making. */
export function swipeCount(message: Message): number {
  return Math.max(Array.isArray(message.swipes) ? message.swipes.length : 0, swipeOf(message) + 1);
}

/** The `extra` that has this swipe's mark. While the host swipes, the message's own is the last swipe's. */
export function extraOf(message: Message, swipe: number): Extra | undefined {
  const kept = swipeInfo(message)[swipe]?.extra;
  return kept?.ember || swipe !== swipeOf(message) ? kept : message.extra;
}

function swipeInfo({ swipe_info: info }: Message): NonNullable<Message['swipe_info']> {
  return Array.isArray(info) ? info : [];
}

export function setText(message: Message, text: string): void {
  message.mes = text;
  if (Array.isArray(message.swipes)) message.swipes[swipeOf(message)] = text;
}

/** The position of the message that an element of the chat belongs to. */
export function indexOf(element: Element): number {
  return Number(element.closest('.mes')?.getAttribute('mesid') ?? NaN);
}

/** The mark goes with the host's next save; it needs none of its own. */
export function markSwipe(message: Message, swipe: number, mark: Mark): void {
  if (hasLaterMark(extraOf(message, swipe))) return;
  const stored = Object.fromEntries(Object.entries(mark).filter(([, value]) => value !== null));
  for (const holder of [swipe === swipeOf(message) && message, swipeInfo(message)[swipe]]) {
    if (holder && typeof holder === 'object')
      holder.extra = Object.assign(holder.extra || {}, { ember: { version: MARK_VERSION, ...stored } });
  }
}

/** The host is drawing this message's selected swipe. */
export function noteDrawn(message: Message): void {
  drawnSwipes.set(message, swipeOf(message));
}

export function redrawMessage(index: number): void {
  const { chat, swipe, updateMessageBlock } = context();
  const message = chat[index];
  const element = document.querySelector(`#chat > .mes[mesid="${index}"]`);
  if (!message || !element || element.querySelector('.edit_textarea')) return;
  // As a swipe begins the text is ahead of the page, and the host is about to draw it. The host
  // goes on "swiping" after that, for as long as a new reply takes.
  if (swipe.state() === 'swiping' && drawnSwipes.get(message) !== swipeOf(message)) return;
  updateMessageBlock(index, message);
}
