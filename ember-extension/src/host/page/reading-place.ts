// Holds the text that is being read where it is, while blocks above it change their height.
//
// Some browsers do that by themselves, and iPhones do not. What is measured here is only what the
// browser has left undone.

import { chatElement } from '../api/context';

/** How long after scrolling back the apps that have come into view may still be starting. */
const GOING_BACK_MS = 1500;

let lastTop = 0;
let wentBackAt = -Infinity;

/** Call it whenever the chat has scrolled. */
export function noteDirection(): void {
  const { scrollTop } = chatElement();
  if (Math.abs(scrollTop - lastTop) >= 1) wentBackAt = scrollTop < lastTop ? performance.now() : -Infinity;
  lastTop = scrollTop;
}

/** `blocks` are those that `change` may resize. */
export function holdingPlace(blocks: Element[], change: () => void): void {
  const chat = chatElement();
  const { top, height } = chat.getBoundingClientRect();
  noteDirection();
  // For a reader who scrolls back, what enters at the top is new, and what they have seen is below it.
  const isGoingBack = performance.now() - wentBackAt < GOING_BACK_MS && lastTop > 0;
  const readingAt = isGoingBack ? top + height / 2 : top;
  let anchor: { block: Element; bottom: number } | undefined;
  for (const block of blocks) {
    const box = block.getBoundingClientRect();
    // An app that is being used, and is partly in view, grows away from the reader's finger.
    const isAbove = block === document.activeElement ? box.bottom < top : box.top < readingAt;
    if (isAbove && chat.contains(block) && box.bottom > (anchor?.bottom ?? -Infinity))
      anchor = { block, bottom: box.bottom };
  }
  change();
  const moved = anchor?.block.isConnected ? anchor.block.getBoundingClientRect().bottom - anchor.bottom : 0;
  if (Math.abs(moved) >= 1) chat.scrollBy({ top: moved, behavior: 'instant' });
  // That scrolling was not the reader's, and says nothing about their direction.
  if (anchor) lastTop = chat.scrollTop;
}
