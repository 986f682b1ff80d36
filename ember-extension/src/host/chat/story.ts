// Says what the host's events mean for the story, and makes the host wait for the updater.

import { refresh } from '../../page/watch';
import { report, type TaskHandlers } from '../../runtime';
import { context, onHostEvent, onHostEventFirst } from '../api/context';
import { isMvuInHelper, onHelperScriptsChange } from '../neighbours/tavern-helper';
import { followReply } from '../page/scroll';
import { noteArrived, noteEdited, noteSwipeDeleted } from './mirror';
import { swipeTables } from './variable-places';

/** The runtime's own waits are shorter. This one is for a runtime that has started over. */
const PATIENCE_MS = 45_000;
/** With these, the host announces a message that was there before. */
const NOT_NEW = ['first_message', 'continue', 'append', 'appendFinal'];

let lastNumber = 0;
let hasVariables = false;
const waiting = new Map<number, () => void>();

export const storyTasks: TaskHandlers<'storySettled'> = {
  storySettled(settled) {
    hasVariables = settled.hasVariables;
    for (const [number, release] of waiting) if (number <= settled.number) release();
  },
};

export function watchStory(): void {
  onHelperScriptsChange(refresh);
  for (const name of ['MESSAGE_SENT', 'MESSAGE_RECEIVED']) {
    // Before any other listener can have the chat looked at.
    onHostEventFirst(name, (index: number, type: string) => {
      const message = context().chat[index];
      if (message && !NOT_NEW.includes(type) && !isMvuInHelper()) noteArrived(message);
    });
    // The host draws and saves the message after these, so it takes the update along.
    onHostEvent(name, (_: number, type: string) => (type === 'first_message' ? undefined : storySettled()));
  }
  // The status bar comes after the host has scrolled to the reply's end.
  onHostEvent('MESSAGE_SENT', () => hasVariables && followReply());
  // The editor does not wait. The record notes the edit at once, and is saved with the text.
  onHostEventFirst('MESSAGE_EDITED', (index: number) => {
    const message = context().chat[index];
    if (message) noteEdited(message);
  });
  onHostEvent('MESSAGE_EDITED', refresh);
  onHostEventFirst('MESSAGE_SWIPE_DELETED', dropVariablesOfSwipe);
}

/** Resolves when the variables show all that is in the chat now. */
export function storySettled(): Promise<void> {
  refresh();
  return new Promise((resolve) => {
    const number = ++lastNumber;
    const release = (): void => {
      waiting.delete(number);
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(release, PATIENCE_MS);
    waiting.set(number, release);
    report({ kind: 'storyAwaited', number });
  });
}

/** The host takes a swipe out of its other lists, but not out of the variables. */
function dropVariablesOfSwipe({ messageId, swipeId }: { messageId: number; swipeId: number }): void {
  const message = context().chat[messageId];
  if (!message) return;
  noteSwipeDeleted(message, swipeId);
  if (typeof message.variables !== 'object' || !message.variables) return;
  const tables = swipeTables(message);
  message.variables = (message.swipes ?? []).map((_, swipe) => tables[swipe < swipeId ? swipe : swipe + 1] ?? {});
}
