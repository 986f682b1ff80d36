// Holds the text that is being read where it is, while blocks above it change their height.
//
// Some browsers do that by themselves, and iPhones do not. What is measured here is only what the
// browser has left undone.

import { chatElement } from './context';

/** `blocks` are those that `change` may resize. */
export function holdingPlace(blocks: Element[], change: () => void): void {
  const chat = chatElement();
  const top = chat.getBoundingClientRect().top;
  let anchor: { block: Element; bottom: number } | undefined;
  for (const block of blocks) {
    const box = block.getBoundingClientRect();
    // An app that is being used, and is partly in view, grows away from the reader's finger.
    const isAbove = (block === document.activeElement ? box.bottom : box.top) < top;
    if (isAbove && chat.contains(block) && box.bottom > (anchor?.bottom ?? -Infinity))
      anchor = { block, bottom: box.bottom };
  }
  change();
  const moved = anchor?.block.isConnected ? anchor.block.getBoundingClientRect().bottom - anchor.bottom : 0;
  if (Math.abs(moved) >= 1) chat.scrollBy({ top: moved, behavior: 'instant' });
}
