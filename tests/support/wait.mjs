// Waiting for things that happen in another process.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

/** Milliseconds that any one wait may take. Generous, because passing tests never use them up. */
export const PATIENCE = Number(process.env.EMBER_TIMEOUT ?? 20_000);
/** The same for a load of the page. */
export const STARTUP = Math.max(120_000, PATIENCE * 6);

/** Settles as `promise` does, or fails in the end with "Waited in vain for `what`". */
export function within(promise, what, timeout = PATIENCE) {
  const error = new Error(`Waited in vain for ${what}.`);
  let timer;
  const late = new Promise((_, reject) => (timer = setTimeout(reject, timeout, error)));
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** Repeats `check`, which asserts something, until it stops throwing, and gives its result. */
export async function eventually(check, timeout = PATIENCE) {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(40);
    }
  }
}

/** Waits until a locator's text is `expected`, or matches it if that is a regular expression. */
export function expectText(locator, expected) {
  return eventually(async () => {
    const text = (await locator.innerText()).trim();
    if (expected instanceof RegExp) assert.match(text, expected);
    else assert.equal(text, expected);
  });
}
