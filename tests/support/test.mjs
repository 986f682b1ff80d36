// `node:test` with a time limit on every test and hook, so that one that hangs fails by its name.
// Node 20's own `--test-timeout` limits a whole file, and names only that.

import * as node from 'node:test';

import { PATIENCE, STARTUP } from './wait.mjs';

export { describe } from 'node:test';

/** Called as `(name, body)` or `(name, options, body)`. */
export function test(name, ...rest) {
  const body = rest.pop();
  return node.test(name, { timeout: STARTUP + PATIENCE * 2, ...rest[0] }, body);
}

const limited = (hook) => (body) => hook(body, { timeout: STARTUP * 2 });

export const before = limited(node.before);
export const after = limited(node.after);
export const afterEach = limited(node.afterEach);
