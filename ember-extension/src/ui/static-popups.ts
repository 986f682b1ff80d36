// Makes room for a static block's tooltips, menus and dialogs.
//
// They were written for a whole window, and nothing may paint outside the block. So the block
// grows while one is open, and one that still sticks out is moved in. What floats while the
// block is at rest is decoration, which may be cut off on purpose.

import { type Floater, floatersIn } from './static-floaters';

/** Between a pop-up and the block's edge, in pixels. */
const GAP = 8;
/** The sanitizer's base stylesheet takes the block's least height from this. */
const ROOM = '--inert-room';

export class PopUps {
  readonly #host: HTMLElement;
  readonly #view: Element;
  #decorations: Floater[] = [];
  #moves: Animation[] = [];
  #touched = false;
  #queued = false;
  /** The block's height without any room, while it has some. */
  #ownHeight: number | undefined;

  constructor(root: ShadowRoot) {
    this.#host = root.host as HTMLElement;
    this.#view = root.lastElementChild as Element;
    const touch = (): void => {
      this.#touched = true;
      this.#fitSoon();
    };
    for (const type of ['pointerover', 'pointerout', 'pointerdown', 'click', 'focusin', 'focusout']) {
      root.addEventListener(type, touch, true);
    }
    for (const type of ['toggle', 'transitionend', 'animationend', 'load']) {
      root.addEventListener(type, () => this.#fitSoon(), true);
    }
  }

  /** Until the reader touches the block, this only takes note of its decorations. */
  fit(): void {
    for (const move of this.#moves.splice(0)) move.cancel();
    const floaters = floatersIn(this.#view);
    if (!this.#touched) {
      this.#decorations = floaters;
      return;
    }
    const open = floaters.filter(({ element, pseudo }) => {
      return !this.#decorations.some((it) => it.element === element && it.pseudo === pseudo);
    });
    // Giving the room back in between would move a chat that is scrolled to its end.
    if (open.length === 0) {
      this.#ownHeight = undefined;
      this.#host.style.removeProperty(ROOM);
    }
    for (const popUp of open) {
      this.#growTo(popUp.roomToUnfold);
      const drop = this.#dropOf(popUp);
      this.#growFor(popUp, drop);
      if (!popUp.isOverlay) this.#moveIn(popUp, drop);
    }
  }

  #fitSoon(): void {
    if (this.#queued) return;
    this.#queued = true;
    requestAnimationFrame(() => {
      this.#queued = false;
      this.fit();
    });
  }

  /** How far down a tooltip goes that has no room above its trigger, to hang below it instead. */
  #dropOf({ measure, anchor }: Floater): number {
    const [box, trigger] = [measure(), anchor?.getBoundingClientRect()];
    if (!trigger || box.top >= this.#view.getBoundingClientRect().top - 1 || box.bottom > trigger.top + 2) return 0;
    return trigger.bottom + (trigger.top - box.bottom) - box.top;
  }

  #growFor({ measure, isOverlay }: Floater, drop: number): void {
    const view = this.#view.getBoundingClientRect();
    const { y, height } = measure();
    const [top, bottom] = [y + drop, y + drop + height];
    if (top >= view.top - 1 && bottom <= view.bottom + 1) return;
    const wanted = Math.max(height + 2 * GAP, isOverlay ? 0 : bottom - view.top + GAP);
    // One that hangs from the block's lower edge would move down with it for ever.
    this.#growTo(Math.min(wanted, (this.#ownHeight ?? view.height) + height + 2 * GAP));
  }

  #growTo(room: number): void {
    const { height } = this.#view.getBoundingClientRect();
    if (room <= height) return;
    this.#ownHeight ??= height;
    this.#host.style.setProperty(ROOM, `${Math.ceil(room)}px`);
  }

  #moveIn({ element, pseudo, measure }: Floater, drop: number): void {
    const view = this.#view.getBoundingClientRect();
    const box = measure();
    const x = Math.max(view.left - box.left, Math.min(0, view.right - box.right));
    const y = Math.max(view.top - box.top, Math.min(drop, view.bottom - box.bottom));
    if (Math.abs(x) < 1 && Math.abs(y) < 1) return;
    // An animation reaches a pseudo-element too, and adds to the author's own transform.
    const options = { pseudoElement: pseudo, fill: 'forwards', composite: 'add' } as const;
    this.#moves.push(element.animate({ translate: `${x}px ${y}px` }, options));
  }
}
