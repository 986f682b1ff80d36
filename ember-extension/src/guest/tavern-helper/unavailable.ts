// Says which name is missing, where the browser's own error would only say "undefined".

import { refused } from '../../../../ember-analysis/src/helper_names.json';
import type { Translatable } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import { log } from '../console';
import { noteMiss, noteRefusal } from '../dead-buttons';
import { listenFirst } from '../guards/listeners';
import { asLack } from '../loader/errors';
import { isTrying } from './snapshot';

/** Names that code tries on any object. */
const PROBED = new Set(['then', 'toJSON', 'length', 'nodeType', 'jquery']);

/** A name that is looked for again within this time is being waited for. */
const POLLING_MS = 3000;

const mentioned = new Set<string>();
const polledAt = new Map<string, number>();
let justMissed: string | undefined;

/** For throwing. The app may catch it, so after a click the reader is told. */
export function unavailable(name: Translatable): Failure {
  if (!isTrying) noteRefusal(wordsFor(name));
  return asLack(Object.assign(new Failure(wordsFor(name)), { name: 'NotSupportedError' }));
}

function wordsFor(name: Translatable): Translatable {
  // A card's button for updating itself ends here.
  if (typeof name === 'string' && name.endsWith('importRawCharacter'))
    return phrase`${name} is not available in Ember. To update a card, download it and choose Replace / Update in SillyTavern`;
  return phrase`${name} is not available in Ember, which runs this app in a sandbox`;
}

/** The same object. A member that it lacks is still undefined, but is named if that ends in an error. */
export function noteMissing<Members extends object>(
  owner: string,
  members: Members,
  handler: ProxyHandler<Members> = {},
): Members {
  return new Proxy(members, {
    ...handler,
    get(target, key) {
      if (typeof key === 'string' && !(key in target) && !PROBED.has(key) && !key.startsWith('__'))
        miss(`${owner}.${key}`);
      return Reflect.get(target, key) as unknown;
    },
  });
}

/**
 * A name that Ember refuses is undefined, so a feature test takes its other branch, and is named
 * like a missing member. It is inherited, so that an author's own function of that name hides it.
 */
export function noteRefusedNames(): void {
  for (const name of refused.flatMap(({ names }) => names).filter((name) => !name.includes('.'))) {
    Object.defineProperty(Window.prototype, name, {
      configurable: true,
      get: () => miss(name),
      set(value: unknown) {
        Object.defineProperty(window, name, { configurable: true, enumerable: true, writable: true, value });
      },
    });
  }
}

export function miss(name: string): void {
  if (!mentioned.has(name)) log('info', wordsFor(name));
  mentioned.add(name);
  // What the app was waiting for before a click is not why that click did nothing.
  const isPolling = performance.now() - (polledAt.get(name) ?? -Infinity) < POLLING_MS;
  if (navigator.userActivation.isActive && !isPolling) noteMiss(wordsFor(name));
  else polledAt.set(name, performance.now());
  // A rejection is found to be unhandled in a task of its own.
  if (justMissed === undefined) setTimeout(() => setTimeout(() => (justMissed = undefined)));
  justMissed = name;
}

/** This must listen before the loader, which reports the error. */
export function explainMissingNames(): void {
  listenFirst('error', ({ error }) => explain(error));
  listenFirst('unhandledrejection', ({ reason }) => explain(reason));
}

export function explain(error: unknown): void {
  if (
    justMissed !== undefined &&
    error instanceof TypeError &&
    /undefined|null|not a (function|constructor)/.test(error.message)
  ) {
    asLack(error, phrase`${wordsFor(justMissed)} (${error.message})`);
  }
}
