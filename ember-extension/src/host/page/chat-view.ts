// Adds and removes messages in the chat and in the page together, and redraws no others.

import { chatElement, context, type Message } from '../api/context';
import { host } from '../api/modules';
import { indexOf } from '../chat/messages';
import { noteRearranged } from '../chat/mirror';

/** Changes the list of messages. An element stays for as long as its message does, and so do its apps. */
export function rearrange(change: (chat: Message[]) => void): void {
  noteRearranged();
  const { chat } = context();
  const elements = [...chatElement().querySelectorAll(':scope > .mes')];
  const drawn = new Map(elements.map((element) => [chat[indexOf(element)], element]));
  const undrawn = new Set(chat.slice(0, host.getFirstDisplayedMessageId() || 0));
  change(chat);
  const first = Math.min(chat.findLastIndex((message) => undrawn.has(message)) + 1, chat.length - 1);
  const shown = new Set(chat.slice(first));
  for (const [message, element] of drawn) if (!message || !shown.has(message)) element.remove();
  let next: Element | null = null;
  for (let index = chat.length - 1; index >= first; index--) {
    const message = chat[index] as Message;
    const known = drawn.get(message);
    const element = known ?? host.updateMessageElement(message, { messageId: index })[0];
    if (!known) chatElement().insertBefore(element, next);
    next = element;
  }
  host.updateViewMessageIds(first);
  host.refreshSwipeButtons(true);
}

/** Shows a message's name, role and whether it is hidden, without touching its text. */
export function redrawHeading(index: number): void {
  const message = context().chat[index];
  const element = chatElement().querySelector(`:scope > .mes[mesid="${index}"]`);
  if (!message || !element) return;
  const { name, is_user, is_system, swipe_id = 0 } = message;
  const attributes = { ch_name: name, is_user, is_system: Boolean(is_system), swipeid: swipe_id };
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, String(value));
  element.querySelector('.ch_name .name_text')?.replaceChildren(name);
}
