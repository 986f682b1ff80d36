// Holds back the page's start-up events for code that cannot take them when they fire.

import { report } from './errors';

interface Held<Result> {
  result: Result;
  /** Calls the listeners, in the order of the types. */
  release: () => void;
}

/** Runs `start`, keeping the listeners that it adds for `types` to the window or the document. */
export function withEventsHeld<Result>(types: string[], start: () => Result): Held<Result> {
  const held: [string, EventTarget, EventListenerOrEventListenerObject][] = [];
  const earlierOnload = window.onload;
  const targets: EventTarget[] = [window, document];
  for (const target of targets) {
    const add = target.addEventListener.bind(target);
    target.addEventListener = (type, listener, options) => {
      if (listener && holding && types.includes(type)) held.push([type, target, listener]);
      else add(type, listener, options);
    };
  }
  let holding = true;
  const result = start();
  holding = false;
  for (const target of targets) Reflect.deleteProperty(target, 'addEventListener');
  if (window.onload && window.onload !== earlierOnload) held.push(['load', window, window.onload as EventListener]);

  const release = (): void => {
    for (const wanted of types) {
      for (const [type, target, listener] of held.filter(([type]) => type === wanted)) {
        try {
          if (typeof listener === 'function') listener.call(target, new Event(type));
          else listener.handleEvent(new Event(type));
        } catch (error) {
          report(error);
        }
      }
    }
  };
  return { result, release };
}
