// Listening to the host's events. A listener only hears of them, and cannot change their course.

import { HOST_EVENTS } from '../../frames/tavern-helper-events';
import { on } from '../channel';
import { report } from '../loader/errors';
import { MVU_EVENTS, watchMvu } from './mvu';
import { unavailable } from './unavailable';

type Listener = (...args: unknown[]) => unknown;

interface Subscription {
  name: string;
  listener: Listener;
  once: boolean;
}

const HEARD = new Set([...Object.values(HOST_EVENTS), ...Object.values(MVU_EVENTS)]);

let subscriptions: Subscription[] = [];

export const events = {
  tavern_events: namesOf(HOST_EVENTS),
  iframe_events: namesOf({}),
  eventOn: (name: string, listener: Listener) => subscribe({ name, listener, once: false }),
  eventOnce: (name: string, listener: Listener) => subscribe({ name, listener, once: true }),
  eventMakeLast: (name: string, listener: Listener) => subscribe({ name, listener, once: false }),
  eventMakeFirst: (name: string, listener: Listener) => subscribe({ name, listener, once: false }, true),
  eventRemoveListener: (name: string, listener: Listener) =>
    drop((each) => each.name === name && each.listener === listener),
  eventClearEvent: (name: string) => drop((each) => each.name === name),
  eventClearListener: (listener: Listener) => drop((each) => each.listener === listener),
  eventClearAll: () => drop(() => true),
};

export function watchEvents(): void {
  on('hostEvent', ({ name, argument }) => emit(name, argument ?? undefined));
  watchMvu(emit);
}

/** Any other key gives a name too, so that listening to it is refused by that name. */
function namesOf(known: Record<string, string>): Record<string, string> {
  return new Proxy(
    { ...known },
    {
      get: (names, key) =>
        (Reflect.get(names, key) as unknown) ?? (/^[A-Z_]+$/.test(String(key)) ? String(key).toLowerCase() : undefined),
    },
  );
}

function subscribe(subscription: Subscription, first = false): { stop(): void } {
  const { name, listener } = subscription;
  // Not thrown, so that the rest of the app's start still happens.
  if (!HEARD.has(name)) report(unavailable(`the event '${name}'`));
  events.eventRemoveListener(name, listener);
  subscriptions = first ? [subscription, ...subscriptions] : [...subscriptions, subscription];
  return { stop: () => events.eventRemoveListener(name, listener) };
}

function drop(matches: (subscription: Subscription) => boolean): void {
  subscriptions = subscriptions.filter((each) => !matches(each));
}

function emit(name: string, ...args: unknown[]): void {
  const due = subscriptions.filter((each) => each.name === name);
  drop((each) => each.once && each.name === name);
  for (const { listener } of due) {
    try {
      listener(...args);
    } catch (error) {
      report(error);
    }
  }
}
