// The habits of real front ends, one small input each. `expected.json` says what each must show.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { eventually, useTavern } from '../support/index.mjs';

const fixture = (name) => fs.readFileSync(new URL(`../../ember-format/tests/fixtures/cases/${name}`, import.meta.url), 'utf8');
const tavern = useTavern();
const messages = async () => (await tavern.messages()).slice(1).map(({ mes }) => mes);

/** The cases that ask for something, and what must follow from Allow. */
const AFTER_ALLOW = {
  'parent-composer': async () => assert.equal(await tavern.page.locator('#send_textarea').inputValue(), 'I follow the stream downhill.'),
  'slash-send-trigger': async () => assert.deepEqual(await messages(), ['I knock twice.', 'The story goes on.']),
};

const CHECKS = {
  async app({ click, shows }, name) {
    if (click) await tavern.app().getByRole('button', { name: click }).click();
    await tavern.app().getByText(shows).waitFor();
    if (name in AFTER_ALLOW) {
      await tavern.allow();
      await eventually(AFTER_ALLOW[name]);
    }
    assert.deepEqual(await tavern.block().locator('.panel').allInnerTexts(), [], 'neither a request nor an error');
  },

  async static({ shows }) {
    await tavern.block().getByText(shows).waitFor();
    assert.equal(await tavern.message(0).locator('iframe, pre, .panel').count(), 0);
    const page = await tavern.page.evaluate(() => [getComputedStyle(document.body).padding, getComputedStyle(document.body).getPropertyValue('--card')]);
    assert.deepEqual(page, ['0px', ''], 'the chat keeps its own style');
  },

  async 'not-run'({ shows }, name) {
    await tavern.message(0).getByText(shows).first().waitFor();
    // A snippet is found to be one by failing. The others never get a frame.
    if (name !== 'teaching-snippet') assert.equal(await tavern.page.locator('#chat [data-ember-slot]').count(), 0);
    assert.equal(await tavern.message(0).getByRole('button', { name: 'Allow' }).count(), 0);
  },
};

for (const [name, expected] of Object.entries(JSON.parse(fixture('expected.json')))) {
  test(`${name}: ${expected.habit}`, async () => {
    await tavern.openChat([fixture(`${name}.md`)]);
    await CHECKS[expected.kind](expected, name);
  });
}
