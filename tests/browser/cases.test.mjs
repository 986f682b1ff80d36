// The habits of real front ends, one small input each. `expected.json` says what each must show.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from '#test';

import { eventually, useTavern } from '../support/index.mjs';

const fixture = (name) =>
  fs.readFileSync(new URL(`../../ember-format/tests/fixtures/cases/${name}`, import.meta.url), 'utf8');
const tavern = useTavern();
const messages = async () => (await tavern.messages()).slice(1).map(({ mes }) => mes);

/** The cases that ask for something, and what must follow from Allow. */
const AFTER_ALLOW = {
  'parent-composer': async () =>
    assert.equal(await tavern.page.locator('#send_textarea').inputValue(), 'I follow the stream downhill.'),
  'slash-send-trigger': async () => assert.deepEqual(await messages(), ['I knock twice.', 'The story goes on.']),
};

const CHECKS = {
  async app({ click, shows }, name) {
    if (click) await tavern.app().getByRole('button', { name: click }).click();
    await tavern.app().getByText(shows).waitFor();
    if (name === 'font-import-unreachable') await tavern.deny();
    if (name in AFTER_ALLOW) {
      await tavern.allow();
      await eventually(AFTER_ALLOW[name]);
    }
    assert.deepEqual(await tavern.block().locator('.panel').allInnerTexts(), [], 'neither a request nor an error');
  },

  async static({ shows }) {
    await tavern.block().getByText(shows).waitFor();
    assert.equal(await tavern.message(0).locator('iframe, pre, .panel').count(), 0);
    const page = await tavern.page.evaluate(() => [
      getComputedStyle(document.body).padding,
      getComputedStyle(document.body).getPropertyValue('--card'),
    ]);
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

const colour = (locator) => locator.evaluate((element) => getComputedStyle(element).color);

test('a sheet that prose parts from its cards styles them and nothing else', async () => {
  const sheet = '<style>.card { color: rgb(1, 150, 2) } p, div { color: rgb(200, 1, 2) }</style>';
  const cards = '<div class="card">Rope</div>\n\nOr else:\n\n<div class="card">Oil <button>Take</button></div>';
  await tavern.openChat(['Earlier.', `${sheet}\n\nShe opens her bag.\n\n${cards}`]);
  assert.equal(await colour(tavern.message(1).getByText('Rope')), 'rgb(1, 150, 2)');
  assert.equal(await colour(tavern.app(2).getByText('Oil')), 'rgb(1, 150, 2)');
  for (const prose of ['Earlier.', 'She opens her bag.']) {
    assert.notEqual(await colour(tavern.page.locator('#chat').getByText(prose)), 'rgb(200, 1, 2)');
  }
});

test('a variable macro in plain markup shows its value, and no value runs', async () => {
  const value = `x onclick=hit() ');hit();(' %27 "><img src=x onerror=hit()>`;
  const macro = '{{get_message_variable::a}}';
  const app = `<div id="box" class=${macro}>Box</div><b onclick = "show('${macro}')">Handler</b>
<script>const hit = () => box.remove(), show = (text) => (box.title = text);</script>`;
  await tavern.openChat([{ mes: `Look.\n\n<div>Name: ${macro}</div>\n\nAnd:\n\n${app}`, variables: [{ a: value }] }]);
  await tavern.app(0).getByText(`Name: ${value}`).waitFor();
  const box = tavern.app(1).locator('#box');
  await box.click();
  await tavern.app(1).getByText('Handler').click();
  assert.deepEqual(await box.evaluate(({ className, title }) => [className, title]), [value, value]);
});
