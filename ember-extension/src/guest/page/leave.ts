// Gives the app the events of a page that closes, while what it saves can still be delivered.
//
// A frame that is removed gets `pagehide` but no `beforeunload`. When the tab reloads or closes,
// only `beforeunload` comes early enough. So the app hears none of the browser's own events:
// whichever comes first, it gets all four, once. A `beforeunload` of ours also cannot raise the
// question that `allow-modals` would permit.

import { collectLastMessages, sendLastMessages } from '../channel';
import { listenFirst } from '../guards/listeners';
import { uncurry } from '../guards/primitives';
import { onGesture } from '../input';
import { installUnload } from './unload';

/** A frame that lives this long after `beforeunload` is staying: the reader has changed their mind. */
const STAYING_AFTER_MS = 3000;

const stopEvent = uncurry(Event.prototype.stopImmediatePropagation);
const callbacks: (() => void)[] = [];
let leaving = false;

/**
 * Calls `callback` after the app's own handlers, whenever the frame may not run again: it is being
 * removed, or its tab is closing or has been hidden. Send at once, as even a microtask may be too late.
 */
export function onLeave(callback: () => void): void {
  callbacks.push(callback);
}

export function isLeaving(): boolean {
  return leaving;
}

export function installLeave(): void {
  const fireUnload = installUnload();
  let stayTimer: number | undefined;

  const leave = (): void => {
    if (leaving) return;
    leaving = true;
    dispatchEvent(new Event('beforeunload', { cancelable: true }));
    Object.defineProperties(document, {
      hidden: { configurable: true, value: true },
      visibilityState: { configurable: true, value: 'hidden' },
    });
    fireVisibilityChange();
    dispatchEvent(new PageTransitionEvent('pagehide'));
    fireUnload();
  };
  const stay = (): void => {
    if (!leaving) return;
    leaving = false;
    clearTimeout(stayTimer);
    for (const name of ['hidden', 'visibilityState']) Reflect.deleteProperty(document, name);
    dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }));
    fireVisibilityChange();
  };

  replaceEvent('beforeunload', () => {
    clearTimeout(stayTimer);
    stayTimer = setTimeout(stay, STAYING_AFTER_MS);
    leave();
  });
  replaceEvent('pagehide', leave);
  onGesture(stay);

  // It may be the first sign of a removal, so it waits a task for `pagehide`. Hidden tabs delay timers.
  const nextTask = new MessageChannel();
  listenFirst('visibilitychange', (event) => {
    if (!event.isTrusted) return;
    stopEvent(event);
    nextTask.port2.postMessage(null);
  });
  nextTask.port1.addEventListener('message', () => leaving || fireVisibilityChange());
  nextTask.port1.addEventListener('message', () => document.hidden && runCallbacks());
  nextTask.port1.start();
}

/**
 * Keeps the browser's event from the app, and calls `instead` and then the callbacks. With two
 * listeners, the app's promises settle in between where the browser still runs them.
 */
function replaceEvent(type: 'beforeunload' | 'pagehide', instead: () => void): void {
  listenFirst(type, ({ isTrusted }) => {
    if (!isTrusted) return;
    collectLastMessages();
    instead();
  });
  listenFirst(type, (event) => {
    if (!event.isTrusted) return;
    stopEvent(event);
    runCallbacks();
    sendLastMessages();
  });
}

function fireVisibilityChange(): void {
  document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
}

function runCallbacks(): void {
  for (const callback of callbacks) callback();
}
