// Ordinary play gives right results, and never looks like a crash.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from '#test';

import { buttons, declared, output, press } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { click } from '../support/interface.mjs';

const tavern = useTavern();

const CHOICE = fence(
  'js',
  buttons({
    North: `ember.submit({ text: 'North', generate: true })`,
    South: `ember.submit({ text: 'South', generate: true })`,
  }).replace(/, \(error\) => .*\)\);/, ');'),
);
const SATCHEL = fs.readFileSync(new URL('../../gallery/blocks/satchel.ember', import.meta.url), 'utf8');

const satchel = (item) => fence('ember', SATCHEL.trim().replace('FOUND', item));
const texts = async () => (await tavern.messages()).map(({ mes }) => mes);
const always = (index) => click(tavern.block(index), 'Always in this chat');
const expectNoFault = async () => assert.equal(await tavern.page.getByRole('button', { name: 'Repair' }).count(), 0);

async function edit(index, change) {
  const message = tavern.page.locator(`.mes[mesid="${index}"]`);
  await message.locator('.mes_edit').click();
  await message.locator('.edit_textarea').fill(change((await texts())[index]));
  await message.locator('.mes_edit_done').click();
}

test('a double click sends once, and a press during the reply gets a note', async () => {
  await tavern.openChat([CHOICE]);
  // Not North: the scripted model is so quick that the next click could pass for this one's second half.
  await press(tavern, 'South');
  await tavern.allow();
  await expectText(output(tavern), /"generated":true/);
  await tavern.idle();
  const stream = tavern.model.reply('A long reply.', { holdAt: 'long' });
  await tavern.app().getByRole('button', { name: 'North' }).dblclick();
  await stream.held;
  await tavern.page.waitForTimeout(700);
  await press(tavern, 'North');
  await tavern.block().getByText('A reply is being written').waitFor();
  stream.release();
  await eventually(async () => assert.deepEqual((await texts()).slice(3), ['North', 'A long reply.']));
  await expectNoFault();
});

for (const [failure, options] of Object.entries({
  'an HTTP error': { status: 500 },
  'a broken stream': { failAt: 'Half' },
})) {
  test(`after ${failure} the message is not sent twice, and the reply can be retried`, async () => {
    await tavern.openChat([CHOICE]);
    for (let attempt = 0; attempt < 2; attempt++) tavern.model.reply('Half a reply', options);
    await press(tavern, 'North');
    await tavern.allow();
    await tavern.block().getByText('Your message was sent').waitFor();
    await press(tavern, 'North');
    await eventually(() => assert.equal(tavern.model.requests.length, 2));
    await tavern.idle();
    await click(tavern.block(), 'Retry the reply');
    await eventually(async () => assert.deepEqual((await texts()).slice(1), ['North', 'The story goes on.']));
    await expectNoFault();
    // The host lets its own rejection for a failed request go unhandled.
    tavern.errors.length = 0;
  });
}

test('sent text goes through the regex scripts for user input, and JSON stays JSON', async () => {
  const regexScripts = [{ findRegex: '/soup/g', replaceString: 'stew', placement: [1], markdownOnly: false }];
  await tavern.openChat(
    [declared(buttons({ Order: `ember.submit({ text: JSON.stringify({ soup: { bowls: 2 } }) })` }))],
    { character: { regexScripts } },
  );
  await press(tavern, 'Order');
  await tavern.allow();
  await eventually(() => assert.equal(tavern.readChat().messages[1]?.mes, '{"stew":{"bowls":2}}'));
});

test('a value that an app adds to as it starts is added once, and clicks are kept', async () => {
  const source = `const gold = { key: 'gold', scope: 'story' };
let value = ((await ember.state.read(gold)).value ?? 0) + 10;
await ember.state.write({ ...gold, value });
const button = root.appendChild(document.createElement('button'));
button.textContent = value;
button.onclick = () => ember.state.write({ ...gold, value: (value -= 3) }).then(() => (button.textContent = value));`;
  await tavern.openChat([declared(source)]);
  await always();
  await edit(0, (text) => `Prose.\n\n${text}`);
  await press(tavern, '10');
  await expectText(tavern.app().locator('button'), '7');
  await tavern.reload();
  await expectText(tavern.app().locator('button'), '7');
});

test('the satchel holds every item, wherever the reader has scrolled and whatever is edited', async () => {
  await tavern.openChat([satchel('rope')]);
  await always();
  for (const reply of [`${satchel('key')}\n\n${'A paragraph.\n\n'.repeat(90)}`, satchel('lamp')]) {
    tavern.model.reply(reply, { chunkSize: 5000 });
    await tavern.send('Onward.');
  }
  await expectText(tavern.app(-1).locator('body'), 'In your satchel: rope, key, lamp');
  await edit(4, (text) => text.replace('lamp', 'torch'));
  await expectText(tavern.app(-1).locator('body'), 'In your satchel: rope, key, torch');
});

test("a greeting's form picks a greeting, writes variables and sends", async () => {
  const form = buttons({
    Begin: `{ setChatMessages([{ message_id: 0, swipe_id: 1 }]);
      insertOrAssignVariables({ name: 'Ash' }, { type: 'message', message_id: 0 });
      await new Promise((resolve) => setTimeout(resolve, 400));
      await triggerSlash('/send I am Ash|/trigger'); }`,
  });
  await tavern.openChat([], { character: { greeting: fence('js', form), alternateGreetings: ['The gate opens.'] } });
  await tavern.allow();
  await press(tavern, 'Begin');
  await expectText(tavern.message(0), 'The gate opens.');
  await eventually(() => {
    const { messages } = tavern.readChat();
    assert.deepEqual(
      [messages.map(({ mes }) => mes), messages[0].variables?.[1]],
      [['The gate opens.', 'I am Ash', 'The story goes on.'], { name: 'Ash' }],
    );
  });
  assert.match(JSON.stringify(tavern.model.lastPrompt), /The gate opens/);
});

test("a neighbour hears of an app's write, and deleting a swipe leaves the other its own variables", async () => {
  const own = `{ type: 'message', message_id: getCurrentMessageId() }`;
  const bar = fence(
    'js',
    `const show = () => (root.textContent = 'HP ' + getVariables(${own}).stat_data.hp); show(); eventOn(Mvu.events.VARIABLE_UPDATE_ENDED, show);`,
  );
  const both = `${bar}\n\n${fence('js', buttons({ Hit: `insertOrAssignVariables({ stat_data: { hp: 1 } }, ${own})` }))}`;
  await tavern.openChat([
    { user: 'Go' },
    { swipes: [both, `B\n\n${both}`], variables: [{ stat_data: { hp: 10 } }, { stat_data: { hp: 20 } }] },
  ]);
  await press(tavern, 'Hit', 1);
  await tavern.allow(1);
  await expectText(tavern.app(0).locator('body'), 'HP 1');
  await tavern.command('/delswipe 1');
  await expectText(tavern.app(0).locator('body'), 'HP 20');
});
