// Tells the reader when a click has led to nothing because of something that Ember lacks.
//
// The app may well catch the error, and often tries another way next. So this waits a moment.

import type { Translatable } from '../generated/protocol';
import { callsSoFar, notify } from './channel';
import { complaintsSoFar } from './console';

const OTHER_WAY_MS = 300;

let waiting: { timer: number; changes?: MutationObserver } | undefined;

/** For what is refused by throwing. */
export function noteRefusal(message: Translatable): void {
  if (navigator.userActivation.isActive) tellSoon(message, () => true);
}

/** For a name that was undefined. After a mere feature test the app draws something, and logs no complaint. */
export function noteMiss(message: Translatable): void {
  if (!navigator.userActivation.isActive || waiting) return;
  const complaints = complaintsSoFar();
  let hasDrawn = false;
  const changes = new MutationObserver(() => (hasDrawn = true));
  changes.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  tellSoon(message, () => !hasDrawn || complaintsSoFar() > complaints, changes);
}

function tellSoon(message: Translatable, isDead: () => boolean, changes?: MutationObserver): void {
  stopWaiting();
  const calls = callsSoFar();
  const timer = setTimeout(() => {
    stopWaiting();
    if (callsSoFar() === calls && isDead()) notify({ kind: 'refused', message });
  }, OTHER_WAY_MS);
  waiting = { timer, ...(changes && { changes }) };
}

function stopWaiting(): void {
  clearTimeout(waiting?.timer);
  waiting?.changes?.disconnect();
  waiting = undefined;
}
