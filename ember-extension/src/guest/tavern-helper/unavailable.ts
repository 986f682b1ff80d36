// Says which name is missing, where the browser's own error would only say "undefined".

import type { Translatable } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import { log } from '../console';
import { lineOf, reportWords } from '../loader/errors';

/** Names that code tries on any object. */
const PROBED = new Set(['then', 'toJSON', 'length', 'nodeType', 'jquery']);

const mentioned = new Set<string>();
let justMissed: string | undefined;

export function unavailable(name: Translatable): Failure {
  const words = phrase`${name} is not available in Ember, which runs this app in a sandbox`;
  return Object.assign(new Failure(words), { name: 'NotSupportedError' });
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

export function miss(name: string): void {
  if (!mentioned.has(name)) log('info', unavailable(name).words);
  mentioned.add(name);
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
  if (justMissed !== undefined && error instanceof TypeError && /undefined|null|not a function/.test(error.message)) {
    reportWords(phrase`${unavailable(justMissed).words} (${error.message})`, lineOf(error));
  }
}
