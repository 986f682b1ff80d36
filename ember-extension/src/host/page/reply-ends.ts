// The place under each reply that is in the page.

import { chatElement, context } from '../api/context';
import { indexOf } from '../chat/messages';
import { keyOf } from '../chat/mirror';

/** The element to append to, by the key of its message. */
export function replyEnds(): Map<number, Element> {
  const { chat } = context();
  const ends = new Map<number, Element>();
  for (const end of chatElement().querySelectorAll(':scope > .mes > .mes_block')) {
    const message = chat[indexOf(end)];
    if (message && !message.is_user && !message.extra?.['type'] && !message.extra?.['isSmallSys'])
      ends.set(keyOf(message), end);
  }
  return ends;
}
