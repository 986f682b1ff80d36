// The line under a reply and the second model, where the host's own ways matter. Their rules are tested in Rust.

import assert from 'node:assert/strict';
import { test } from '#test';

import { eventually, expectText, useTavern } from '../support/index.mjs';
import { gains, shop, Shopper } from '../support/shop.mjs';

const tavern = useTavern();
const player = new Shopper(tavern);
const line = (index) => tavern.page.locator(`.mes[mesid="${index}"] .ember-changes`);
const press = (where, name) => where.getByRole('button', { name, exact: true }).click();
const sent = (request) => request.messages.map(({ content }) => content).join('\n');

/** As the settings' list does, which is filled only while it is on show. */
async function chooseSecondModel(name) {
  const { page } = tavern;
  const toggles = ['#extensions-settings-button .drawer-toggle', '#ember-settings .inline-drawer-toggle'];
  for (const toggle of toggles) await page.locator(toggle).dispatchEvent('click');
  await page.getByRole('combobox', { name: 'Second model' }).selectOption({ label: name });
  for (const toggle of toggles.toReversed()) await page.locator(toggle).dispatchEvent('click');
}

test('the player sees what changed, takes it back, corrects a value and locks it', async () => {
  await player.begin();
  await player.turn(`${gains(-37)} _.set('bag', ['<b>rope</b>']); _.add('silver', 1);`);
  await press(line(2), '3 changes · 1 skipped');
  await expectText(line(2).getByRole('list', { name: 'The model' }), /gold 100 → 63.*bag \+ <b>rope<\/b>/s);
  await press(line(2), 'Take back the change to gold');
  await expectText(tavern.app(0, 2).locator('output'), '100');

  await press(line(2).getByRole('list', { name: 'You' }), 'Correct gold');
  const dialog = tavern.page.getByRole('dialog', { name: "The story's values" });
  const gold = dialog.getByRole('textbox', { name: 'gold' });
  await gold.fill('plenty');
  await gold.press('Enter');
  await dialog.getByText('"plenty" is not a number').waitFor();
  await gold.fill('70');
  await press(dialog, 'Lock gold');
  await dialog.getByRole('button', { name: 'Lock gold', pressed: true }).waitFor();
  await dialog.locator('.popup-button-ok').click();
  await player.turn(`${gains(5)} _.add('luck', 1);`);
  assert.match(sent(tavern.model.requests.at(-1)), /Purse: 70\./);
  await player.expect({ gold: 70, luck: 1, things: 1 });
});

test('a profile keeps the books through a purchase, a failure and a swipe', async () => {
  const lorebook = [
    ...shop.lorebook,
    {
      comment: '[mvu_update] Rules',
      content: `RULES <%= getvar('stat_data.gold') %> ${gains(0)}`,
      constant: true,
      position: 4,
      depth: 0,
    },
    { comment: '[mvu_plot] Style', content: 'STYLE', constant: true, position: 0 },
  ];
  const profile = {
    id: 'cheap',
    name: 'Cheap',
    mode: 'cc',
    api: 'custom',
    model: 'small',
    'api-url': tavern.model.url,
  };
  // The harness leaves Connection Manager's own page out. Its service needs only these settings.
  const setProfiles = (profiles) =>
    tavern.page.evaluate((profiles) => {
      const settings = SillyTavern.getContext().extensionSettings;
      const others = settings.disabledExtensions.filter((name) => name !== 'connection-manager');
      settings.disabledExtensions = profiles.length > 0 ? others : [...others, 'connection-manager'];
      settings.connectionManager = { profiles };
    }, profiles);
  await setProfiles([profile]);
  await chooseSecondModel('Cheap');
  try {
    await player.begin({ ...shop, lorebook });
    const { model } = tavern;
    model.reply('She pays the ferryman.');
    const update = model.reply(`[{"op": "replace", "path": "/gold", "value": 63}]`, { holdAt: 0 });
    await tavern.send('On.');
    await update.held;
    await player.buy();
    const [story, books] = model.requests;
    assert.deepEqual([sent(story).match(/RULES|STYLE/g), books.model], [['STYLE'], 'small']);
    assert.match(sent(books), /^(?!.*STYLE).*Purse: 100\..*RULES 100 .*_\.add.*On\..*ferryman/s);

    model.reply('The far bank.');
    model.reply('Overloaded', { status: 500 });
    await tavern.send('Across.', { wait: false });
    await line(2).getByText('Your turn waits').waitFor();
    update.release();
    await line(4).getByText('has not updated the values').waitFor();
    assert.match(sent(model.requests[2]), /Purse: 59\./);
    await tavern.idle();

    const late = model.reply(gains(1000), { holdAt: 0 });
    await press(line(4), 'Try again');
    await late.held;
    model.reply('A toll.');
    model.reply(gains(-9));
    await player.swipe('right');
    await player.expect({ gold: 50, day: 2, things: 1 });
    late.release();
    await press(line(4), '2 changes');
    await expectText(line(4).getByRole('list', { name: 'Side requests' }), /The second model: about \d+ tokens/);
    await eventually(async () => assert.match(JSON.stringify((await tavern.readChat()).metadata), /-9/));
    assert.equal(model.requests.length, 7);
  } finally {
    await chooseSecondModel('Off');
    await setProfiles([]);
  }
});
