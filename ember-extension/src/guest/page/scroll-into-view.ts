// Keeps `scrollIntoView` inside the frame, unless the reader is using the app.
//
// The browser's own also scrolls every page around the frame. A game that keeps its log at the end
// would pull the chat to each of its old copies.

import { onGesture } from '../input';

/** A tap does not focus the frame in every browser. */
const JUST_PRESSED_MS = 5000;

export function installScrollIntoView(): void {
  let pressedAt: number | undefined;
  onGesture(() => (pressedAt = performance.now()));
  const isInUse = (): boolean =>
    pressedAt !== undefined && (document.hasFocus() || performance.now() - pressedAt < JUST_PRESSED_MS);

  const guard = (name: string, optionsOf: (given?: boolean | ScrollIntoViewOptions) => ScrollIntoViewOptions): void => {
    const original = Reflect.get(Element.prototype, name) as ((given: unknown) => void) | undefined;
    if (!original) return;
    Reflect.set(Element.prototype, name, function (this: Element, given?: boolean | ScrollIntoViewOptions) {
      if (isInUse()) original.call(this, given);
      else scrollWithinFrame(this, optionsOf(given));
    });
  };
  guard('scrollIntoView', (given) => (given === false ? { block: 'end' } : (Object(given) as ScrollIntoViewOptions)));
  guard('scrollIntoViewIfNeeded', () => ({ block: 'nearest' }));
}

function scrollWithinFrame(target: Element, { block = 'start', inline = 'nearest' }: ScrollIntoViewOptions): void {
  if (target.getClientRects().length === 0) return;
  for (let box = parentOf(target); box; box = parentOf(box)) {
    const { top, left, height, width } = target.getBoundingClientRect();
    const corner = box === document.scrollingElement ? { top: 0, left: 0 } : box.getBoundingClientRect();
    box.scrollBy({
      top: distance(top - corner.top - box.clientTop, height, box.clientHeight, block),
      left: distance(left - corner.left - box.clientLeft, width, box.clientWidth, inline),
      behavior: 'instant',
    });
  }
}

function parentOf({ assignedSlot, parentElement, parentNode }: Element): Element | null {
  return assignedSlot ?? parentElement ?? (parentNode instanceof ShadowRoot ? parentNode.host : null);
}

/** How far to scroll a view of length `room`, in which the target begins at `start`. */
function distance(start: number, length: number, room: number, position: ScrollLogicalPosition): number {
  const end = start + length - room;
  if (position === 'nearest') return start * end <= 0 ? 0 : Math.abs(start) < Math.abs(end) ? start : end;
  return { start, end, center: (start + end) / 2 }[position];
}
