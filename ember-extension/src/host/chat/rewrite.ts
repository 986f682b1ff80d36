// Reads a message as it is stored, and changes its text the way the host's editor does.

import type { Rewrite, StoredMessage } from '../../generated/protocol';
import { saveChat } from './chat-file';
import { context, emitHostEvent } from '../api/context';
import { redrawMessage, setText, swipeOf } from './messages';
import { whileOpen } from './open-chat';

const REPAIRS = 'emberRepairs';

export function storedMessage(index: number): StoredMessage {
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

export function rewritten(text: string, rewrite: Rewrite): string {
  return text.slice(0, rewrite.start) + rewrite.text + text.slice(rewrite.end);
}

/** Rejects if the message has changed in this tab but the chat could not be saved. */
export async function rewriteMessage(index: number, rewrite: Rewrite): Promise<void> {
  const { chat, chatMetadata } = context();
  const message = chat[index];
  if (!message) return;
  const isStillOpen = whileOpen();
  setText(message, rewritten(message.mes, rewrite));
  for (const holder of [message, message.swipe_info?.[swipeOf(message)]]) {
    if (rewrite.repairs !== null && holder && typeof holder === 'object')
      holder.extra = Object.assign(holder.extra || {}, { [REPAIRS]: JSON.parse(rewrite.repairs) as unknown });
  }
  // The host replaces the greeting of an untouched chat whenever its character is saved.
  chatMetadata.tainted = true;
  await emitHostEvent('MESSAGE_EDITED', index);
  if (!isStillOpen()) return;
  redrawMessage(index);
  await emitHostEvent('MESSAGE_UPDATED', index);
  await saveChat();
}
