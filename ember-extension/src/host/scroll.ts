// Keeps a reader who is at the end of the chat there while apps find their height.
// Anywhere else, the browser's scroll anchoring holds the place.

import { chatElement } from './context';

const SLACK_PX = 24;

export function keepingEnd(change: () => void): void {
  const chat = chatElement();
  const atEnd = chat.scrollHeight - chat.scrollTop - chat.clientHeight < SLACK_PX;
  change();
  // What the user is pressing must not move away from under their finger.
  if (atEnd && !chat.contains(document.activeElement)) chat.scrollTop = chat.scrollHeight;
}
