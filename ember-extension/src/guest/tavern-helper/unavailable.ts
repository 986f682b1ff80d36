// Says which name is missing, where the browser's own error would only say "undefined".

import { refused } from '../../../../ember-analysis/src/helper_names.json';
import type { Translatable } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import { log } from '../console';
import { noteMiss, noteRefusal } from '../dead-buttons';
import { lineOf, reportWords } from '../loader/errors';
import { isTrying } from './snapshot';

/** Names that code tries on any object. */
const PROBED = new Set(['then', 'toJSON', 'length', 'nodeType', 'jquery']);

const mentioned = new Set<string>();
let justMissed: string | undefined;

/** For throwing. The app may catch it, so after a click the reader is told. */
export function unavailable(name: Translatable): Failure {
  if (!isTrying) noteRefusal(wordsFor(name));
  return Object.assign(new Failure(wordsFor(name)), { name: 'NotSupportedError' });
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
  noteMiss(wordsFor(name));
  // A rejection is found to be unhandled in a task of its own.
  if (justMissed === undefined) setTimeout(() => setTimeout(() => (justMissed = undefined)));
  justMissed = name;
}

/** The first error is the one on the card, so this listens before the loader does. */
export function explainMissingNames(): void {
  addEventListener('error', ({ error }) => explain(error));
  addEventListener('unhandledrejection', ({ reason }) => explain(reason));
}

export function explain(error: unknown): void {
  if (
    justMissed !== undefined &&
    error instanceof TypeError &&
    /undefined|null|not a (function|constructor)/.test(error.message)
  ) {
    reportWords(phrase`${wordsFor(justMissed)} (${error.message})`, lineOf(error));
  }
}
