// An answer holds for the card that it was given for, and for what its request said.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from '#test';

import { expectText, useTavern } from '../support/index.mjs';
import { logged } from '../support/apps.mjs';

const tavern = useTavern();
const area = () => tavern.page.getByRole('region', { name: 'Card', exact: true });
const request = () => area().getByRole('group');
const allow = () => area().getByRole('button', { name: 'Allow', exact: true }).click();

const extensions = (content, more) => ({
  tavern_helper: { scripts: [{ name: 'main', id: 'main', enabled: true, content }] },
  ...more,
});
const cardFile = (name, content, more) => ({
  name: 'card.json',
  mimeType: 'application/json',
  buffer: Buffer.from(
    JSON.stringify({
      spec: 'chara_card_v2',
      spec_version: '2.0',
      data: { name, first_mes: 'Hello.', tags: [], extensions: extensions(content, more) },
    }),
  ),
});

/** With SillyTavern's own Replace / Update. */
async function replaceCard(file) {
  await tavern.page.locator('#char-management-dropdown').evaluate((menu) => {
    menu.querySelector('#replace_update').selected = true;
    menu.dispatchEvent(new Event('change', { bubbles: true }));
  });
  const chooser = tavern.page.waitForEvent('filechooser');
  await tavern.page.getByRole('dialog').getByText('Replace with File').click();
  await (await chooser).setFiles(file);
}

test("a card's next version keeps its answers, until it could send the story or names another lorebook", async () => {
  const contact = `await fetch('${tavern.web.route('/news', { body: 'news' })}');`;
  await tavern.openChat(['Hello.'], { character: { extensions: extensions(`${contact} console.log('one')`) } });
  await allow();
  await logged(tavern, 'one');

  await replaceCard(cardFile('Narrator', `${contact} console.log('two')`));
  await logged(tavern, 'two');

  const reading = `getWorldbook(null).catch(() => {}); ${contact}`;
  await replaceCard(cardFile('Narrator', `${reading} console.log('three')`, { world: 'Harbour' }));
  await expectText(request(), /read the lorebooks[^]*contact [^]*Lorebooks: “Harbour”[^]*could send the story there/);
  await allow();
  await logged(tavern, 'three');

  await replaceCard(cardFile('Narrator', reading, { world: 'My diary' }));
  await expectText(request(), /read the lorebooks[^]*Lorebooks: “My diary”/);
  assert.doesNotMatch(await request().innerText(), /contact/);
});

test('answers outlast saving a card, and do not pass to another that is imported under its file name', async () => {
  const script = (word) => `await ember.inject({ content: 'Rain.' }); console.log('${word}')`;
  const where = await tavern.openChat(['Hello.'], { character: { extensions: extensions(script('mine')) } });
  await allow();
  await logged(tavern, 'mine');
  await tavern.page.evaluate(async () => (await import('/script.js')).createOrEditCharacter());
  tavern.logs.length = 0;
  await tavern.reload();
  await logged(tavern, 'mine');

  fs.rmSync(tavern.data.path(`characters/${where.avatar}`));
  const file = cardFile(where.avatar.replace('.png', ''), script('theirs'));
  await tavern.page.locator('#character_import_file').setInputFiles(file);
  await tavern.page.locator('.toast-message', { hasText: where.avatar.replace('.png', '') }).waitFor();
  // The host empties the field last. Until then it may be reading its characters anew, and have no open chat.
  await tavern.page.waitForFunction(() => document.querySelector('#character_import_file').value === '');
  await tavern.reload();
  await expectText(request(), /add text to the model's prompt/);
  assert.ok(!tavern.logs.includes('theirs'));
});
