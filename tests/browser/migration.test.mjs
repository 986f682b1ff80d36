import assert from 'node:assert/strict';
import { test } from '#test';

import { eventually, expectText, useTavern } from '../support/index.mjs';
import {
  click,
  closeSettings,
  fixture,
  inspect,
  openSettings,
  storedFile,
  storedSettings,
  toastWith,
} from '../support/interface.mjs';

const SETTINGS = JSON.parse(fixture('stored-settings.json')).extension_settings;
const CHAT = JSON.parse(fixture('stored-chat.json'));
const FORM = `The smith waits.

<div><label for="metal">Metal</label><select id="metal"><option>Iron</option><option>Steel</option></select>
<label for="rush">Rush</label><input type="checkbox" id="rush">
<button data-submit data-inject-content="The smith is tired.">Order</button></div>`;

const tavern = useTavern({ extensionSettings: SETTINGS });

const openOldChat = () => tavern.openChat(CHAT.chat, { character: { name: 'Mira' }, metadata: CHAT.chat_metadata });
const texts = async () => (await tavern.messages()).map(({ mes }) => mes);

test("Ember 4's guide and library carry over, its grants do not, and its keys stay", async () => {
  await tavern.openChat(['Hello.']);
  const settings = await openSettings(tavern, 'Permission decisions');
  await expectText(settings.locator('details[aria-label="Artifact library"]').getByRole('list'), /Rolled[^]*Lantern/);
  await settings.getByText('You have not allowed or denied anything.').waitFor();
  await closeSettings(tavern);
  await tavern.send('Go on.');
  assert.match(JSON.stringify(tavern.model.lastPrompt), /A guide this user wrote/);
  await eventually(() => assert.equal(storedFile(tavern, 'library').apps.length, 2));
  const { Ember4, Ember } = storedSettings(tavern);
  assert.deepEqual({ Ember4, Ember }, SETTINGS);
});

test('apps find their state after a fresh review, and the old state stays', async () => {
  await openOldChat();
  await tavern.block(0).scrollIntoViewIfNeeded();
  await tavern.allow(0);
  await expectText(tavern.app(0).locator('body'), 'Coins: 12');
  await tavern.send('Go on.');
  await eventually(() =>
    assert.equal(
      tavern.readChat().metadata.ember.entries['chat/ledger/bag.items'].json,
      '{"rope":1,"tags":["old",null]}',
    ),
  );
  assert.deepEqual(tavern.readChat().metadata.emberV4, CHAT.chat_metadata.emberV4);
  await expectText((await inspect(tavern, 1)).getByRole('region', { name: 'State' }), /roll\s+4/);
});

test("Ember 4's standing repair rolls back", async () => {
  await openOldChat();
  await expectText(tavern.app(0, 4).locator('body'), 'The lantern glows.');
  await click(await inspect(tavern, 0, 4), 'Roll back');
  await expectText(tavern.app(0, 4).locator('body'), 'The lantern is lit.');
  await eventually(() =>
    assert.equal(tavern.readChat().messages[4].mes, CHAT.chat[4].extra.ember4Repairs[1].beforeMessage),
  );
  const dialog = await inspect(tavern, 0, 4);
  await dialog.getByRole('button', { name: 'Repair' }).waitFor();
  assert.equal(await dialog.getByRole('button', { name: 'Roll back' }).count(), 0);
});

test("Ember 3's buttons are apps that ask, and only a button sends", async () => {
  await tavern.openChat([FORM]);
  await tavern.app().getByLabel('Metal').selectOption('Steel');
  await tavern.app().getByLabel('Rush').check();
  await click(tavern.app(), 'Order');
  await tavern.block().getByText('This app asks to:').waitFor();
  assert.equal((await texts()).length, 1);
  await tavern.allow();
  await eventually(async () =>
    assert.deepEqual((await texts()).slice(1), ['Metal: Steel\nRush: on\nOrder', 'The story goes on.']),
  );
  assert.match(JSON.stringify(tavern.model.lastPrompt), /The smith is tired/);
});

test("a later Ember 4's state is left untouched, with a message", async () => {
  await tavern.openChat(['Hello.'], { metadata: { emberV4: { schemaVersion: 2, artifacts: [] } } });
  await toastWith(tavern, 'newer format');
});

test('buttons that were switched off in Ember 3 stay off until they are switched on', async () => {
  await tavern.restart({ extensionSettings: { Ember: { ...SETTINGS.Ember, clickableInputsEnabled: false } } });
  await tavern.openChat(['Which way?\n\n<button>North</button> <button>South</button>']);
  await click(tavern.app(), 'North');
  const dialog = await inspect(tavern);
  await expectText(dialog.getByRole('region', { name: 'Events' }), /started$/);
  assert.equal(await tavern.block().getByText('This app asks to:').count(), 0);
  await click(dialog, 'Close');

  await (await openSettings(tavern)).getByLabel('Buttons without code send their text').check();
  await closeSettings(tavern);
  await click(tavern.app(), 'South');
  await tavern.allow();
  await eventually(async () => assert.equal((await texts())[1], 'South'));
});
