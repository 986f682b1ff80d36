// Has the host save the open chat, without the ways in which that loses messages.
//
// A save of our own could overtake one of the host's and bring back an older chat, so only the
// host saves. But its save first polls for its turn, for 100 ms at least, and then writes
// whichever chat is open. If the user has switched in that time, that is a chat which is still
// loading, and its file is overwritten with no messages.

import { isChatSaving, saveChatConditional } from '/script.js';

import { isBusy } from './turns';

const DELAY_MS = 1000;

let timer: number | undefined;
let wanted: () => boolean;

export function saveSoon(isStillOpen: () => boolean): void {
  wanted = isStillOpen;
  timer ??= setTimeout(() => {
    timer = undefined;
    const due = wanted;
    if (!due()) return;
    // Half a reply, with the host's made-up closers, is not worth saving.
    if (isBusy()) saveSoon(due);
    else void saveNow(due, () => !isBusy());
  }, DELAY_MS);
}

/** If the save cannot be made now, it is tried again for as long as the chat stays open. */
export async function saveNow(isStillOpen: () => boolean, isGoodMoment = (): boolean => true): Promise<void> {
  let saved = false;
  let saving: Promise<void>;
  // The poll is the one timer that the save sets as it starts. It is let through only while our
  // chat is open; otherwise the host gives up after a second, having written nothing.
  const { setInterval } = globalThis;
  globalThis.setInterval = (poll, interval) =>
    setInterval(() => {
      if (isChatSaving || !isStillOpen() || !isGoodMoment()) return;
      saved = true;
      (poll as () => void)();
    }, interval);
  try {
    saving = saveChatConditional();
  } finally {
    globalThis.setInterval = setInterval;
  }
  await saving;
  if (!saved && isStillOpen()) saveSoon(isStillOpen);
}
