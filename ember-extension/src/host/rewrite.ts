// Reads a message as it is stored, and changes its text the way the host's editor does.

import type { Report, Written } from '../generated/protocol';
import { context, emitHostEvent, type Message } from './context';
import { redrawMessage, swipeOf } from './messages';
import { whileOpen } from './open-chat';
import { saveNow } from './saving';
import { isBusy } from './turns';

const REPAIRS = 'emberRepairs';

export function written(index: number): Written {
  const message = context().chat[index];
  const json = (value: unknown): string | null => (value ? JSON.stringify(value) : null);
  const shown = message?.extra?.['display_text'];
  return {
    text: message?.mes ?? '',
    swipe: message ? swipeOf(message) : 0,
    translated: typeof shown === 'string' && shown !== message?.mes,
    repairs: json(message?.extra?.[REPAIRS]),
    earlierRepairs: json(message?.extra?.['ember4Repairs']),
  };
}

export function setText(message: Message, text: string): void {
  message.mes = text;
  if (Array.isArray(message.swipes)) message.swipes[swipeOf(message)] = text;
}

export async function rewriteMessage(index: number, { start, end, text, repairs }: Extract<Report, { kind: 'rewrite' }>): Promise<void> {
  const { chat, chatMetadata } = context();
  const message = chat[index];
  if (!message) return;
  const isStillOpen = whileOpen();
  setText(message, message.mes.slice(0, start) + text + message.mes.slice(end));
  for (const holder of [message, message.swipe_info?.[swipeOf(message)]]) {
    if (repairs !== null && holder && typeof holder === 'object') holder.extra = Object.assign(holder.extra || {}, { [REPAIRS]: JSON.parse(repairs) as unknown });
  }
  // The host replaces the greeting of an untouched chat whenever its character is saved.
  chatMetadata.tainted = true;
  await emitHostEvent('MESSAGE_EDITED', index);
  if (!isStillOpen()) return;
  redrawMessage(index);
  await emitHostEvent('MESSAGE_UPDATED', index);
  await saveNow(isStillOpen, () => !isBusy());
}
