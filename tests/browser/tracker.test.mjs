import assert from 'node:assert/strict';
import { test } from '#test';

import { continuePass, wren } from '../../gallery/wren.mjs';
import { expectText, useTavern } from '../support/index.mjs';

const tavern = useTavern();
const panel = () => tavern.page.locator('.ember-tracker');
const dialog = () => tavern.page.locator('.ember-dialog[open]:not([closing])');
const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
const promptText = () => tavern.model.lastPrompt.map(({ content }) => content).join('\n');

async function openForm() {
  await tavern.page.locator('#extensionsMenuButton').click();
  await tavern.page.locator('#extensionsMenu').getByText('Track this story').click();
}

test('a plain chat is tracked at once, and values and fields can be put right', async () => {
  await tavern.openChat([], { character: wren });
  await openForm();
  await dialog().getByLabel('Offer choices after each reply').check();
  await press(dialog(), 'Start');
  await expectText(panel(), /Gold\s+20/);
  assert.equal(tavern.model.requests.length, 0);

  const hostile = '<img src=x onerror=alert(1)> {{setvar::a::1}}';
  tavern.model.reply(`Sold.\n<TrackerUpdate>\ngold: -7\nPack: +${hostile}\nChoices: /echo Go | Stay\n</TrackerUpdate>`);
  await tavern.send('Rope, please.');
  await panel().getByText(hostile).waitFor();
  assert.equal((await tavern.message(2).innerText()).trim(), 'Sold.');

  await panel().getByTitle('Correct Gold').click();
  await dialog().getByRole('spinbutton').fill('50');
  await dialog().getByRole('checkbox').check();
  await press(dialog(), 'Save');
  await panel().getByLabel('Locked').waitFor();
  await press(panel(), 'Edit the fields');
  await dialog().locator('summary', { hasText: 'Gold' }).click();
  await dialog().locator('details[open]').getByLabel('Name').fill('金币');
  await press(dialog(), 'Save');
  await expectText(panel().getByTitle('Correct 金币'), /50$/);

  tavern.model.reply('Robbed.\n<TrackerUpdate>\n金币：-50\nHealth: -5\n</TrackerUpdate>');
  await press(tavern.page.locator('.ember-tracker-choices'), '/echo Go');
  await expectText(panel(), /95 \/ 100/);
  await tavern.idle();
  assert.ok(promptText().includes(`金币: 50\nQuest: none\nPack: ${hostile}`), promptText());
  const messages = await tavern.messages();
  assert.deepEqual([messages[3].mes, messages[4].variables[0].stat_data.金币], ['/echo Go', 50]);
});

test("a model's fields are filled in from the story, kept for new chats and written into the card", async () => {
  const chat = await tavern.openChat([wren.greeting, { user: 'Lead on.' }, 'Up we go.'], { character: wren });
  await openForm();
  tavern.model.reply(continuePass([{ content: 'Wren name | kind | when it changes' }]));
  await press(dialog(), 'Let the model suggest fields');
  await expectText(dialog(), /Weather/);
  await press(dialog(), 'Write into the card');
  await tavern.page.getByText('The card of Wren now has these fields.').waitFor();
  const card = await tavern.page.evaluate(async (avatar) => {
    const request = { method: 'POST', headers: SillyTavern.getContext().getRequestHeaders() };
    return (await fetch('/api/characters/get', { ...request, body: JSON.stringify({ avatar_url: avatar }) })).json();
  }, chat.avatar);
  assert.deepEqual(card.data.extensions.ember.tracker.fields[3], {
    name: 'Weather',
    kind: 'text',
    rule: 'Turns quickly up here',
  });
  await dialog().locator('summary', { hasText: 'Weather' }).click();
  await dialog().locator('details[open]').getByLabel('Starts as').fill('Sleet');
  await dialog().getByLabel('Start new chats with Wren this way').check();
  await press(dialog(), 'Start');

  tavern.model.reply('Health: 61\nWren: Trust 40');
  await press(panel(), 'Fill in from the story');
  await expectText(panel().getByRole('article', { name: 'Wren' }), /40 \/ 100/);
  assert.match(promptText(), /Wren: Up we go\./);

  await tavern.openChat(['Again?'], { beside: chat });
  await expectText(panel(), /Health\s+100.*Sleet.*Nobody yet/s);
});
