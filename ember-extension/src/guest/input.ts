// Counts the user's clicks and key presses, and keeps the app from taking the keyboard.

import { countGesture, notify } from './channel';
import { listenFirst } from './guards/listeners';
import { getterOf } from './guards/primitives';

/** A tap on a button does not focus the frame in every browser. */
const JUST_PRESSED_MS = 500;
const POINTING_EVERY_MS = 1000;

const keyOf = getterOf(KeyboardEvent.prototype, 'key');
const isRepeat = getterOf(KeyboardEvent.prototype, 'repeat');
const gestureListeners: (() => void)[] = [];
let lastPress = -Infinity;

/** Calls `listener` at each real click, tap or key press in the app, before the app hears of it. */
export function onGesture(listener: () => void): void {
  gestureListeners.push(listener);
}

export function installInput(): void {
  // These are the events that activate a frame. A touch that turns into a scroll has none.
  listenFirst('pointerdown', onPointer);
  listenFirst('pointerup', onPointer);
  listenFirst('keydown', onKey);
  guardFocus();
  reportPointing();
}

function reportPointing(): void {
  let reported = -Infinity;
  const report = ({ type, pointerType, timeStamp }: PointerEvent): void => {
    if ((pointerType !== 'mouse' && type !== 'pointerup') || timeStamp - reported < POINTING_EVERY_MS) return;
    reported = timeStamp;
    notify({ kind: 'pointedAt' });
  };
  listenFirst('pointerover', (event) => {
    if (event.relatedTarget === null) reported = -Infinity;
    report(event);
  });
  listenFirst('pointermove', report);
  listenFirst('pointerup', report);
}

function guardFocus(): void {
  const hasFocus = document.hasFocus.bind(document);
  const mayFocus = (): boolean => hasFocus() || performance.now() - lastPress < JUST_PRESSED_MS;
  const focusMethods: [object, string][] = [
    [HTMLElement.prototype, 'focus'],
    [SVGElement.prototype, 'focus'],
    [HTMLInputElement.prototype, 'select'],
    [HTMLTextAreaElement.prototype, 'select'],
    [window, 'focus'],
  ];
  for (const [owner, name] of focusMethods) {
    const original = Reflect.get(owner, name) as (...args: unknown[]) => void;
    Reflect.set(owner, name, function (this: unknown, ...args: unknown[]) {
      if (mayFocus()) original.apply(this, args);
    });
  }

  // These have other work to do as well, so they run while nothing can take the focus.
  const methodsThatAlsoFocus: [object, string][] = [
    [HTMLElement.prototype, 'click'],
    [HTMLElement.prototype, 'showPopover'],
    [HTMLDialogElement.prototype, 'show'],
    [HTMLDialogElement.prototype, 'showModal'],
    [HTMLDialogElement.prototype, 'close'],
    [HTMLFormElement.prototype, 'reportValidity'],
    [HTMLInputElement.prototype, 'reportValidity'],
  ];
  for (const [owner, name] of methodsThatAlsoFocus) {
    const original = Reflect.get(owner, name) as (...args: unknown[]) => unknown;
    Reflect.set(owner, name, function (this: HTMLElement, ...args: unknown[]) {
      const madeInert = mayFocus() ? [] : [document.documentElement, this].filter(({ inert }) => !inert);
      for (const element of madeInert) element.inert = true;
      try {
        return original.apply(this, args);
      } finally {
        for (const element of madeInert) element.inert = false;
      }
    });
  }
}

function onPointer(event: PointerEvent): void {
  const activating = event.pointerType === 'mouse' ? 'pointerdown' : 'pointerup';
  if (!event.isTrusted) return;
  lastPress = performance.now();
  if (event.type === activating) noteGesture();
}

function onKey(event: KeyboardEvent): void {
  // Escape is how a reader gets away from something, and browsers do not count it either.
  if (event.isTrusted && !isRepeat(event) && keyOf(event) !== 'Escape') noteGesture();
}

function noteGesture(): void {
  countGesture();
  for (let index = 0; index < gestureListeners.length; index++) (gestureListeners[index] as () => void)();
}
