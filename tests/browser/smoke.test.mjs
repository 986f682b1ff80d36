import assert from 'node:assert/strict';
import { test } from '#test';

import { expectFrames, output, press } from '../support/apps.mjs';
import { eventually, expectText, useTavern } from '../support/index.mjs';
import { CHOICES, SAVING_STATE } from '../support/sample-apps.mjs';

const tavern = useTavern({ folder: 'Any folder name', lan: true, libraries: false, allExtensions: true });

test('a bare install under any name gets ready over plain HTTP, and says so', async () => {
  assert.equal(await tavern.page.evaluate(() => isSecureContext), false);
  assert.equal(await tavern.page.locator('#ember-settings [role=status]').first().textContent(), 'ready');
});

test('a streamed reply becomes choice buttons, and an allowed choice moves the story on', async () => {
  await tavern.openChat(['You reach a door.']);
  const stream = tavern.model.reply(`It is ajar.\n\n${CHOICES}\n\nChoose.`, { holdAt: 'Choose' });
  await tavern.send('I look.', { wait: false });
  await stream.held;
  await expectFrames(tavern, 1);
  stream.release();
  await tavern.idle();

  tavern.model.reply('The door swings wide.');
  await press(tavern, 'Open the door');
  await tavern.block().getByText('send a message as you').waitFor();
  await tavern.allow();
  await expectText(tavern.message(4), 'The door swings wide.');
  assert.equal(tavern.model.lastPrompt.findLast(({ role }) => role === 'user').content, 'Open the door');
  await eventually(() => assert.equal(tavern.readChat().messages.length, 5));
});

test('state survives an immediate reload', async () => {
  await tavern.openChat([SAVING_STATE]);
  await press(tavern, 'Save');
  await tavern.allow();
  await expectText(output(tavern), '{"saved":true}');
  await tavern.reload();
  await press(tavern, 'Load');
  await expectText(output(tavern), '{"key":"oil","value":7}');
});
