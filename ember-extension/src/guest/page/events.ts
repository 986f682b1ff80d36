// Acting on an event the way the browser does: after the author's handlers.

/**
 * Makes `action` the default action of an event that is on its way down. It runs after the last
 * handler, also when one of them stops the event, and not at all when one cancels it.
 */
export function asDefaultAction(event: Event, action: () => void): void {
  const path = event.composedPath();
  const done = new AbortController();
  const finish = (): void => {
    if (done.signal.aborted) return;
    done.abort();
    if (!event.defaultPrevented) action();
  };
  const check = (current: Event): void => {
    if (current !== event) return;
    const isLast =
      event.eventPhase !== Event.CAPTURING_PHASE && event.currentTarget === (event.bubbles ? path.at(-1) : undefined);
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
