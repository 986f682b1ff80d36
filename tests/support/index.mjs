// The harness of the browser tests. A test file gets one real SillyTavern and one page;
// each test opens a chat of its own in it, and fails if the page throws.
//
//   import { test } from '#test'; // `node:test`, with time limits
//   import { expectText, fence, useTavern } from '../support/index.mjs';
//
//   const tavern = useTavern();
//
//   test('a choice is sent and answered', async () => {
//     await tavern.openChat([{ user: 'Hello' }, fence('html', `<button onclick="…">North</button>`)]);
//     tavern.model.reply('You walk north.');
//     await tavern.app().getByRole('button', { name: 'North' }).click();
//     await tavern.allow();
//     await expectText(tavern.message(3), 'You walk north.');
//   });
//
// Run one file with `npm test -- FILE`, or with `node --test FILE` once that has set things up.
// EMBER_DEV=1 tests the development build, and EMBER_HEADED=1 shows the browser.
//
// Playwright evaluates with a user gesture, so merely reading from a frame, by a locator too,
// activates it for five seconds. To test what an untouched app may do, let the app act by itself
// and watch from outside its frame, for example in `tavern.logs`.

import assert from 'node:assert/strict';
import { after, afterEach, before } from '#test';

import { Tavern } from './tavern.mjs';
import { PATIENCE, within } from './wait.mjs';

export { eventually, expectText } from './wait.mjs';
export { Tavern };

const taverns = new Map();

/**
 * A `Tavern` for the tests of this file, or of the enclosing `describe`. With the same options it is
 * the same one for all files of a process; `scripts/test.mjs` says which those are.
 */
export function useTavern(options = {}) {
  const key = JSON.stringify(options);
  if (!taverns.has(key)) taverns.set(key, ownTavern(options));
  return taverns.get(key);
}

function ownTavern(options) {
  const tavern = new Tavern(options);
  before(() => tavern.start());
  afterEach(async (test) => {
    try {
      test.signal.throwIfAborted();
      await within(tavern.tidy(), 'the page to be tidied', PATIENCE * 2);
    } catch (error) {
      // This test has failed. The next ones get a page that works.
      await tavern.recover();
      await tavern.tidy();
      tavern.errors.length = 0;
      throw error;
    }
    assert.deepEqual(tavern.errors.splice(0), []);
  });
  after(() => tavern.stop());
  return tavern;
}

/** A fenced block, with more backticks than any run in its source. */
export function fence(language, source) {
  const longest = (source.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const ticks = '`'.repeat(longest + 1);
  return `${ticks}${language}\n${source}\n${ticks}`;
}
