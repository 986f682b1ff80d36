// Listeners on the window that come before the author's, for as long as the frame lives.
//
// Chromium calls the window's own listeners in the order in which they were added, capturing or
// not. `document.open()` drops them all, so ours must be back before the author can add one.

const addListener = addEventListener.bind(window);
const listeners: { type: string; listener: (event: Event) => void }[] = [];

/** Hears an event before the author's code does. Call it only before that code runs. */
export function listenFirst<Type extends keyof AllEvents>(
  type: Type,
  listener: (event: AllEvents[Type]) => void,
): void {
  listeners.push({ type, listener: listener as (event: Event) => void });
  addListener(type, listener as (event: Event) => void, true);
}

/** Adds again whichever of those listeners were dropped. */
export function restoreListeners(): void {
  for (let index = 0; index < listeners.length; index++) {
    const { type, listener } = listeners[index] as (typeof listeners)[number];
    addListener(type, listener, true);
  }
}

type AllEvents = WindowEventMap & Pick<DocumentEventMap, 'visibilitychange'>;
