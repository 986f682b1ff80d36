// Counts the user's clicks and key presses, and keeps the app from taking the keyboard.

import { countGesture } from './channel';

/** A tap on a button does not focus the frame in every browser. */
const JUST_PRESSED_MS = 500;

let lastPress = -Infinity;

export function installInput(): void {
  // These are the events that activate a frame. A touch that turns into a scroll has none.
  const listen = (): void => {
    addEventListener('pointerdown', onPointer, true);
    addEventListener('pointerup', onPointer, true);
    addEventListener('keydown', onKey, true);
  };
  listen();
  // `document.open()` drops every listener, and shows as a change of the root element.
  new MutationObserver(listen).observe(document, { childList: true });

  const hasFocus = document.hasFocus.bind(document);
  const mayFocus = (): boolean => hasFocus() || performance.now() - lastPress < JUST_PRESSED_MS;
  const takers: [object, string][] = [
    [HTMLElement.prototype, 'focus'],
    [SVGElement.prototype, 'focus'],
    [HTMLInputElement.prototype, 'select'],
    [HTMLTextAreaElement.prototype, 'select'],
    [window, 'focus'],
  ];
  for (const [owner, name] of takers) {
    const take = Reflect.get(owner, name) as (...args: unknown[]) => void;
    Reflect.set(owner, name, function (this: unknown, ...args: unknown[]) {
      if (mayFocus()) take.apply(this, args);
    });
  }

  // These have other work to do as well, so they run while nothing can take the focus.
  const movers: [object, string][] = [
    [HTMLElement.prototype, 'click'],
    [HTMLElement.prototype, 'showPopover'],
    [HTMLDialogElement.prototype, 'show'],
    [HTMLDialogElement.prototype, 'showModal'],
    [HTMLDialogElement.prototype, 'close'],
    [HTMLFormElement.prototype, 'reportValidity'],
    [HTMLInputElement.prototype, 'reportValidity'],
  ];
  for (const [owner, name] of movers) {
    const move = Reflect.get(owner, name) as (...args: unknown[]) => unknown;
    Reflect.set(owner, name, function (this: HTMLElement, ...args: unknown[]) {
      const stilled = mayFocus() ? [] : [document.documentElement, this].filter(({ inert }) => !inert);
      for (const element of stilled) element.inert = true;
      try {
        return move.apply(this, args);
      } finally {
        for (const element of stilled) element.inert = false;
      }
    });
  }
}

function onPointer(event: PointerEvent): void {
  const activating = event.pointerType === 'mouse' ? 'pointerdown' : 'pointerup';
  if (!event.isTrusted) return;
  lastPress = performance.now();
  if (event.type === activating) countGesture();
}

function onKey(event: KeyboardEvent): void {
  if (event.isTrusted && !event.repeat) countGesture();
}
