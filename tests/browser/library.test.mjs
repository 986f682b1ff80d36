import assert from 'node:assert/strict';
import { test } from '#test';

import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import {
  click,
  closeSettings,
  downloaded,
  fixture,
  inspect,
  noDialogs,
  openSettings,
  storedFile,
  toastWith,
} from '../support/interface.mjs';

const tavern = useTavern();

const EXPECTED = JSON.parse(fixture('packages-expected.json'));
const packaged = (name) => fixture(`packages/${name}.ember.json`);
const library = async () => (await openSettings(tavern)).locator('details[aria-label="Artifact library"]');
const entry = (within, title) => within.getByRole('listitem').filter({ hasText: title });
const composer = () => tavern.page.locator('#send_textarea');

async function importFiles(within, files) {
  const [chooser] = await Promise.all([tavern.page.waitForEvent('filechooser'), click(within, 'Import')]);
  await chooser.setFiles(
    Object.entries(files).map(([name, text]) => ({ name, mimeType: 'application/json', buffer: Buffer.from(text) })),
  );
  await eventually(async () =>
    assert.equal(await within.getByRole('status').locator('p').count(), Object.keys(files).length),
  );
  return within.getByRole('status').locator('p').allInnerTexts();
}

async function digestOf(index) {
  const dialog = await inspect(tavern, index);
  const digest = await dialog.getByText(/^sha256:/).innerText();
  await click(dialog, 'Close');
  await noDialogs(tavern);
  return digest;
}

test('an app goes out as a package, comes back, and is reviewed afresh with the same digest', async () => {
  const source = `---\ntitle: Round trip\n---\nconst text = '\`\`\` {{setvar::ran::1}} <USER>'.replace(/\\{x\\}/, '');\r\nawait ember.state.write({ value: 1 });\nroot.append(text);`;
  await tavern.openChat([{ user: 'Go' }, fence('js', source)]);
  await tavern.block().getByRole('button', { name: 'Always in this chat' }).click();
  const dialog = await inspect(tavern);
  const file = await downloaded(tavern, () => click(dialog, 'Export'));
  await click(dialog, 'Close');
  // Until the dialog has faded, the page behind it takes no typing.
  await noDialogs(tavern);
  const { digest, ...rest } = JSON.parse(file.text);
  assert.equal(file.name, `round-trip-${digest.slice(7, 19)}.ember.json`);
  assert.deepEqual(Object.keys(rest), ['kind', 'version', 'artifact']);

  await composer().fill('My draft.');
  const list = await library();
  await importFiles(list, { [file.name]: file.text });
  assert.equal(await tavern.page.locator('[data-ember-slot]').count(), 1);
  await click(entry(list, 'Round trip'), 'Add to composer');
  await closeSettings(tavern);
  assert.match(await composer().inputValue(), /^My draft\.\n\n````ember\n/);

  await tavern.page.locator('#send_but').click();
  await tavern.allow(0, 2);
  await expectText(tavern.app(0, 2).locator('body'), '``` {{setvar::ran::1}} <USER>');
  assert.equal(await digestOf(1), digest);
});

test("Ember 4's packages import together, and leave as they came, also after a reload", async () => {
  const names = Object.keys(EXPECTED);
  const results = await importFiles(await library(), Object.fromEntries(names.map((name) => [name, packaged(name)])));
  for (const result of results) assert.match(result, /is now in the library/);
  await eventually(() => assert.ok(storedFile(tavern, 'library').apps.length >= names.length));

  await tavern.reload();
  const list = await library();
  for (const [index, name] of names.toReversed().entries()) {
    const file = await downloaded(tavern, () => click(list.getByRole('listitem').nth(index), 'Export'));
    assert.equal(file.text, packaged(name));
    // It starts with the name that the library shows, where Ember 4 had the id or the title in ASCII.
    const from = name === 'ascii' ? 0 : -'-0123456789ab.ember.json'.length;
    assert.equal(file.name.slice(from), EXPECTED[name].exportFileName.slice(from));
  }
  await click(entry(list, 'Lantern'), 'Add to composer');
  assert.equal(await composer().inputValue(), EXPECTED.ascii.canonicalFence);
});

test('a bad file names its cause and changes nothing, and a file saved again is the same package', async () => {
  const good = packaged('ascii');
  const list = await library();
  await importFiles(list, { good });
  const before = await list.getByRole('listitem').allInnerTexts();
  const files = {
    altered: [good.replace('is lit', 'is out'), /^altered was not imported: .*digest/],
    newer: [good.replace('"version": 1', '"version": 7'), /version 7/],
    library: [good.replace('"libraries": []', '"libraries": ["leftpad"]'), /"leftpad"/],
    large: [good.replace('is lit', 'x'.repeat(1_000_001)), /too large/],
    huge: [' '.repeat(7_000_000), /too large/],
    '<img src=x>': ['hello', /^<img src=x> was not imported: .*JSON/],
    resaved: [
      `\ufeff${JSON.stringify(JSON.parse(good), null, '\t').replaceAll('\n', '\r\n')}`,
      /already in the library/,
    ],
  };
  const results = await importFiles(
    list,
    Object.fromEntries(Object.entries(files).map(([name, [text]]) => [name, text])),
  );
  Object.values(files).forEach(([, cause], index) => assert.match(results[index], cause));
  assert.deepEqual(await list.getByRole('listitem').allInnerTexts(), before);
});

test('a saved app can be found, removed and brought back', async () => {
  await tavern.openChat([fence('js', `---\ntitle: Brass Compass\n---\nroot.append('N');`)]);
  const dialog = await inspect(tavern);
  await click(dialog, 'Save to library');
  await toastWith(tavern, 'is now in the library');
  await click(dialog, 'Close');
  const expectStored = (count) =>
    eventually(() =>
      assert.equal(storedFile(tavern, 'library').apps.filter(({ title }) => title === 'Brass Compass').length, count),
    );

  const list = await library();
  await list.getByRole('searchbox').fill(' compass BRASS');
  await expectText(list.getByRole('list'), /^Brass Compass[^]*Remove$/);
  assert.equal(await list.getByRole('listitem').count(), 1);
  await expectStored(1);
  await list.getByRole('button', { name: 'Remove' }).press('Enter');
  await list.getByText('Removed').waitFor();
  await expectStored(0);
  await tavern.page.keyboard.press('Enter');
  await expectStored(1);
  await list.getByRole('searchbox').fill('sextant');
  await list.getByText('No saved app matches.').waitFor();
});
