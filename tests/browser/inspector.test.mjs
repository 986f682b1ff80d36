import assert from 'node:assert/strict';
import { test } from '#test';

import { buttons, declared, injected, output, press } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { click, inspect, noDialogs, toastWith } from '../support/interface.mjs';

const tavern = useTavern();

const region = (dialog, name) => dialog.getByRole('region', { name, exact: true });

test('it shows who an app is and what it has done, all as text', async () => {
  const url = tavern.web.route('/weather', { json: 'rain' });
  const source = `console.log('<b>woke</b> up');
await ember.state.write({ key: 'oil', value: { left: '<i>3</i>' } });
await ember.inject({ id: 'mood', content: 'The <u>lamp</u> gutters.', depth: 2 });
root.append(await (await fetch('${url}')).json());`;
  const { chat } = await tavern.openChat([
    { user: 'Hello' },
    fence('js', `---\nid: lamp\ntitle: <img src=x> Lamp\n---\n${source}`),
  ]);
  await tavern.allow();
  await expectText(tavern.app().locator('body'), 'rain');

  const dialog = await inspect(tavern);
  await expectText(dialog.locator('h3'), /<img src=x> Lamp$/);
  await expectText(
    region(dialog, 'Ownership'),
    new RegExp(`${chat}\\s+Message\\s+#1\\s+Id\\s+lamp\\s+Digest\\s+sha256:[0-9a-f]{64}`),
  );
  await expectText(region(dialog, 'Permissions'), /host\.inject\s+Line 7: calls ember\.inject\.\s+Allowed/);
  await expectText(region(dialog, 'State'), /oil\s+\{"left":"<i>3<\/i>"\}/);
  await expectText(region(dialog, 'Prompt text'), /mood.*depth 2\s+The <u>lamp<\/u> gutters\./);
  await expectText(region(dialog, 'Events'), new RegExp(`GET ${url}[^]*<b>woke</b> up`));
  await expectText(region(dialog, 'Diagnostics'), /No problems found/);
  assert.equal(await dialog.locator('.popup-content').locator('img, u').count(), 0);
});

test('failed and cut-off apps have one, with the failing line marked', async () => {
  const badManifest = fence('ember', 'version: 2\nruntime: javascript\nlibraries: [chart]\n---\nroot.append(1);');
  await tavern.openChat([declared('const fine = 1;\nmissing();'), badManifest, '```js\nroot.append(']);
  await tavern.block(0).getByRole('status').waitFor();
  const cases = [
    [/Line 7: .*missing is not defined/, 'missing();'],
    [/no library is named "chart"/, 'libraries: [chart]'],
    [/cut off/, 'root.append('],
  ];
  for (const [index, [cause, line]] of cases.entries()) {
    const dialog = await inspect(tavern, index);
    await expectText(region(dialog, 'Diagnostics'), cause);
    await expectText(dialog.locator('mark'), line);
    await click(dialog, 'Close');
    await noDialogs(tavern);
  }
});

test('revoking takes injected text away at once, and the app asks again', async () => {
  await tavern.openChat([
    declared(buttons({ Hint: `ember.inject({ content: 'A hint.' })` }), { permissions: ['host.inject'] }),
  ]);
  await press(tavern, 'Hint');
  await tavern.block().getByRole('button', { name: 'Always in this chat' }).click();
  await expectText(output(tavern), /"injected":true/);

  const dialog = await inspect(tavern);
  await expectText(region(dialog, 'Permissions'), /Always in this chat/);
  await click(dialog, 'Revoke');
  await expectText(region(dialog, 'Permissions'), /Not asked yet/);
  assert.deepEqual(await injected(tavern), []);
  await click(dialog, 'Close');
  await press(tavern, 'Hint');
  await tavern.deny();
  await expectText(output(tavern), /NotAllowedError/);
});

test('an app that was given the chat loses it when that is revoked', async () => {
  await tavern.openChat(['A secret.', 'More.', fence('js', `root.append(getChatMessages(0)[0].message);`)]);
  await tavern.allow();
  await expectText(tavern.app().locator('body'), 'A secret.');
  await click(await inspect(tavern), 'Revoke');
  await tavern.block().getByText('This app asks to:').waitFor();
  assert.equal(await tavern.block().locator('iframe').count(), 0);
});

test('it restarts an app, copies its fence, and works by keyboard', async () => {
  await tavern.context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await tavern.openChat([fence('js', `console.log('began'); root.append('x');`)]);
  await expectText(tavern.app().locator('body'), 'x');
  const { keyboard } = tavern.page;
  const opener = tavern.block().getByRole('button', { name: 'Inspect' });
  await opener.press('Enter');
  const dialog = tavern.page.getByRole('dialog', { name: 'Inspector' });
  await dialog.waitFor();
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await eventually(async () => assert.equal(await region(dialog, 'Events').getByText('began').count(), 2));
  assert.equal(await region(dialog, 'Events').getByText('stopped').count(), 1);

  await click(dialog, 'Copy fence');
  await toastWith(tavern, 'clipboard');
  assert.match(
    await tavern.page.evaluate(() => navigator.clipboard.readText()),
    /^```ember\n\{\n {2}"version": 2,[^]*\n---\nconsole\.log.*\n```$/,
  );
  await keyboard.press('Escape');
  await noDialogs(tavern);
  assert.ok(await opener.evaluate((button) => button.matches(':focus')));
});

test('it fits a phone', async () => {
  await tavern.openChat([declared(`root.append('${'long'.repeat(200)}');\nthrow new Error('${'wide'.repeat(100)}');`)]);
  const { page } = tavern;
  const viewport = page.viewportSize();
  await page.setViewportSize({ width: 390, height: 800 });
  const dialog = await inspect(tavern);
  await expectText(region(dialog, 'Diagnostics'), /widewide/);
  const { x, width } = await dialog.boundingBox();
  const overflow = await dialog
    .locator('.popup-content')
    .evaluate((content) => content.scrollWidth - content.clientWidth);
  await page.setViewportSize(viewport);
  assert.ok(x >= 0 && x + width <= 390 && overflow <= 0, `${x} ${width} ${overflow}`);
});
