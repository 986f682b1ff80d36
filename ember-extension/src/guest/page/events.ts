// Listening the way the browser does: always, and after the author's handlers.

const listeners: [string, (event: Event) => void][] = [];

/** Hears an event before the author's code does, for as long as the frame lives. */
export function always<Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void): void {
  if (listeners.length === 0) {
    // `document.open()` drops every listener, and shows as a change of the root element.
    new MutationObserver(() => {
      for (const [type, listener] of listeners) addEventListener(type, listener, true);
    }).observe(document, { childList: true });
  }
  listeners.push([type, listener as (event: Event) => void]);
  addEventListener(type, listener, true);
}

/**
 * Makes `action` the default action of an event that is on its way down. It runs after the last
 * handler, also when one of them stops the event, and not at all when one cancels it.
 */
export function byDefault(event: Event, action: () => void): void {
  const path = event.composedPath();
  const done = new AbortController();
  const finish = (): void => {
    if (done.signal.aborted) return;
    done.abort();
    if (!event.defaultPrevented) action();
  };
  const check = (heard: Event): void => {
    if (heard !== event) return;
    const isLast = event.eventPhase !== Event.CAPTURING_PHASE && event.currentTarget === (event.bubbles ? path.at(-1) : undefined);
    if (isLast || event.cancelBubble) finish();
  };
  for (const node of path) {
    for (const capture of [true, false]) node.addEventListener(event.type, check, { capture, signal: done.signal });
  }
  // For `stopImmediatePropagation`, which skips our listeners too.
  setTimeout(finish);
}

/** The innermost element on the event's path that matches `selector`. */
export function closest<Found extends Element>(event: Event, selector: string): Found | undefined {
  return event.composedPath().find((node): node is Found => node instanceof Element && node.matches(selector));
}
