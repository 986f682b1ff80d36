// The `unload` event. Chromium is retiring it, and then ignores every attempt to listen to it,
// so the app's listeners are kept under another name.

import { replaceMethod } from '../guards/primitives';

const STAND_IN = 'ember-unload';

/** Gives the function that fires the event. */
export function installUnload(): () => void {
  for (const name of ['addEventListener', 'removeEventListener']) {
    replaceMethod(
      EventTarget.prototype,
      name,
      (original, self: object | undefined, type: unknown, listener: unknown, options: unknown) => {
        return original(
          self ?? window,
          type === 'unload' && (self ?? window) === window ? STAND_IN : type,
          listener,
          options,
        );
      },
    );
  }
  Object.defineProperty(window, 'onunload', { configurable: true, enumerable: true, writable: true, value: null });

  let attribute: string | undefined;
  const callHandler = (event: Event): void => {
    // eslint-disable-next-line @typescript-eslint/no-implied-eval -- The attribute is code.
    const handler: unknown = Reflect.get(window, 'onunload') ?? (attribute && new Function('event', attribute));
    if (typeof handler === 'function') handler.call(window, event);
  };
  return () => {
    const body = document.querySelector('body[onunload]');
    attribute = body?.getAttribute('onunload') ?? attribute;
    // A browser that still has the event would run it again.
    body?.removeAttribute('onunload');
    addEventListener(STAND_IN, callHandler);
    dispatchEvent(Object.defineProperty(new Event(STAND_IN), 'type', { value: 'unload' }));
  };
}
