// Every block in the docs runs in a real SillyTavern.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from '#test';

import { BELL_CARD, continueBell } from '../../gallery/bell.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern({ settings: { accountStorage: { Characters_PerPage: '50' } } });

const root = new URL('../../', import.meta.url);
const pages = ['README.md', ...fs.readdirSync(new URL('docs', root)).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
);
const examples = pages.flatMap((page) => {
  const blocks =
    fs.readFileSync(new URL(page, root), 'utf8').match(/^```(?:js|javascript|html|ember)\n[^]*?^```$/gm) ?? [];
  return blocks.map((block, index) => ({ name: `${page}, example ${index + 1}`, block }));
});
const example = (words) => examples.find(({ block }) => block.includes(words)).block;
const allowButton = () => tavern.block().getByRole('button', { name: 'Allow', exact: true });
const allowCard = () => tavern.page.locator('.ember-cards').getByRole('button', { name: 'Allow', exact: true }).click();
const inPanel = () => tavern.page.locator('.ember-panel').frameLocator('iframe').frameLocator('iframe');
const press = (app, name) => app.getByRole('button', { name }).click();

/** The one public service that an example names is played by the mock. */
function withMock(block) {
  const picture = tavern.web.route('/fox.svg', {
    type: 'image/svg+xml',
    body: '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
  });
  return block.replace(
    /https:\/\/pokeapi\.co[^'"]*/,
    tavern.web.route('/fox', { json: { name: 'vulpix', sprites: { front_default: picture } } }),
  );
}

for (const { name, block } of examples) {
  test(`${name} draws without an error`, async () => {
    await tavern.openChat([withMock(block)]);
    await eventually(async () => {
      if (await allowButton().count()) await allowButton().click();
      assert.ok(
        await tavern
          .block()
          .locator('.static, .stage[style]')
          .evaluate((element) => element.offsetHeight > 0, null, { timeout: 500 }),
      );
    });
    assert.deepEqual(await tavern.block().getByRole('status').allTextContents(), []);
  });
}

test('the die of the guide tells the model its face', async () => {
  await tavern.openChat([example('Roll a die')]);
  await tavern.app().getByRole('button').click();
  await tavern.allow();
  await expectText(tavern.message(2), 'The story goes on.');
  assert.match(tavern.model.lastPrompt.at(-1).content, /^The die shows [1-6]\.$/);
});

test('the lantern of the guide remembers its oil', async () => {
  const other = await tavern.addChat(['Elsewhere.']);
  const home = await tavern.openChat([example('Burn oil')]);
  await tavern.allow();
  await tavern.app().getByRole('button').click();
  await expectText(tavern.app().getByRole('button'), 'Burn oil (9 left)');
  await tavern.switchTo(other);
  await tavern.switchTo(home);
  await expectText(tavern.app().getByRole('button'), 'Burn oil (9 left)');
});

test("the example in the model's guide runs", async () => {
  const guide = fs.readFileSync(new URL('ember-runtime/src/services/guide.txt', root), 'utf8');
  await tavern.openChat([/^```js\n[^]*?^```/m.exec(guide)[0]]);
  await tavern.app().getByRole('button', { name: 'Walk away' }).click();
  await tavern.allow();
  await expectText(tavern.message(1), 'Walk away');
  await expectText(tavern.message(2), 'The story goes on.');
});

test('the card of the guide for authors is imported and played', async () => {
  const { page, model } = tavern;
  const kit = inPanel();
  const prompt = () => model.lastPrompt.map(({ content }) => content).join('\n');
  const answer = (words) => page.locator('dialog[open]', { hasText: words }).locator('.popup-button-ok').click();
  /** Queues what the demo's model says to this, at the causeway. */
  const demoReply = (content) =>
    model.reply(
      continueBell([
        { content: 'You narrate The Drowned Bell. place: The Causeway, hp: 10' },
        { role: 'user', content },
      ]),
    );

  await page.evaluate(() => void (SillyTavern.getContext().powerUserSettings.tag_import_setting = 2));
  await page.locator('#rightNavDrawerIcon').click();
  await page.locator('#character_import_file').setInputFiles(BELL_CARD);
  await page.locator('.character_select', { hasText: 'The Drowned Bell' }).click();
  await answer('embedded regex');
  await answer('embedded World/Lorebook');
  await page.locator('#WorldInfo.openDrawer').waitFor();
  await page.locator('#WIDrawerIcon').click();
  await allowCard();

  demoReply('I step onto the causeway.');
  await tavern.app(0, 0).getByRole('radio', { name: 'Scholar' }).check();
  await tavern.app(0, 0).getByLabel('Name').fill('Wren');
  await press(tavern.app(0, 0), 'Begin');
  await expectText(tavern.app(0, 2).locator('output'), 'Reach 10 with nerve +1');
  await expectText(kit.locator('#about'), 'Scholar · The Causeway');
  assert.match(prompt(), /Every ninth is a turtle/);
  assert.doesNotMatch(prompt(), /<script|<style/);

  await tavern.idle();
  demoReply('1 + 1 against 10: failure.');
  await (await tavern.appFrame(0, 2)).evaluate(() => void (Math.random = () => 0));
  await press(tavern.app(0, 2), 'Roll');
  await expectText(tavern.message(3), 'I roll nerve. 1 + 1 against 10: failure.');
  await expectText(kit.locator('#hp'), '7 / 10 HP');

  await tavern.idle();
  await press(kit, 'Shop');
  await press(kit, 'Buy Eel tonic');
  await expectText(kit.locator('#gold'), '8 gold');
  model.reply('Mind the pews.');
  await kit.getByLabel('Your question').fill('Any advice?');
  await press(kit, 'Ask');
  await expectText(kit.locator('#answer'), 'Mind the pews.');
  assert.match(prompt(), /hp: 7[^]*Eel tonic/);
  assert.equal((await tavern.messages()).length, 5);

  await press(kit, 'Hero');
  await press(kit, 'Drink');
  await expectText(kit.locator('#hp'), '10 / 10 HP');
  await press(kit, 'Lore');
  await kit.getByText('The congregation never left').waitFor();
});

test('the examples of the guide for authors work together', async () => {
  const guide = fs.readFileSync(new URL('docs/writing-a-card.md', root), 'utf8');
  const files = [...guide.matchAll(/^```html (\S+)\n([^]*?)^```$/gm)];
  const file = (name) => files.flatMap(([, each, source]) => (each.endsWith(name) ? source : [])).join('');
  const variables = {
    hero: { hp: 10, nerve: 0 },
    gold: 12,
    pack: [],
    discovered: ['Nave'],
    challenge: { skill: 'nerve', target: 9 },
  };
  const character = {
    greeting: fence('html', file('creator.html')),
    regexScripts: [{ findRegex: '<Dice/>', replaceString: fence('html', file('dice.html')) }],
    lorebook: [{ comment: 'Nave', content: 'Wet.' }],
    extensions: { ember: { panel: { source: file('panel.html') }, variables } },
  };
  const where = await tavern.addChat([], { character });
  await tavern.page.evaluate(() => SillyTavern.getContext().updateWorldInfoList());
  await tavern.switchTo(where);
  await allowCard();
  tavern.model.reply('<Dice/>');
  await tavern.app().getByLabel('Name').fill('Wren');
  await press(tavern.app(), 'Begin');
  await tavern.app(0, 2).getByRole('button').waitFor();
  await tavern.idle();
  await press(tavern.app(0, 2), 'Roll');
  await expectText(tavern.message(3), /^I roll \d+ against 9\.$/);
  await expectText(tavern.message(4), 'The story goes on.');
  await tavern.idle();
  for (const [button, id, text] of [
    ['Eel tonic', 'gold', '8'],
    ['Ask', 'answer', 'The story goes on.'],
    ['Read', 'lore', 'Wet.'],
  ]) {
    await press(inPanel(), button);
    await expectText(inPanel().locator(`#${id}`), text);
  }
});
