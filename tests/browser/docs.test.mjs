// Every block in the docs runs in a real SillyTavern.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { eventually, expectText, useTavern } from '../support/index.mjs';

const tavern = useTavern();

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
  const guide = fs.readFileSync(new URL('ember-runtime/src/capabilities/guide.txt', root), 'utf8');
  await tavern.openChat([/^```js\n[^]*?^```/m.exec(guide)[0]]);
  await tavern.app().getByRole('button', { name: 'Walk away' }).click();
  await tavern.allow();
  await expectText(tavern.message(1), 'Walk away');
});
