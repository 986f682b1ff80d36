import assert from 'node:assert/strict';
import { test } from '#test';

import { declared, expectFrames } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { click, inspect, noDialogs, openRepair, toastWith } from '../support/interface.mjs';

const tavern = useTavern();

const editor = (dialog) => dialog.getByRole('textbox', { name: 'Source' });
const preview = (dialog) => dialog.frameLocator('iframe').frameLocator('iframe');
const saved = (check) => eventually(() => check(tavern.readChat().messages));

async function edit(dialog, from, to) {
  await editor(dialog).fill((await editor(dialog).inputValue()).replace(from, to));
}

test('a repair changes one block of one swipe, and rolls back to the exact bytes after a reload', async () => {
  const block = '```js\r\nconst a = 1;\r\nroot.appnd(a);\r\n```';
  const text = `Twice 🐉  \r\n\r\n${block}\r\n\r\n${block}\r\n`;
  await tavern.openChat([{ user: 'Go' }, { swipes: [text, text], swipe_id: 1 }]);
  const dialog = await openRepair(tavern, 1);
  await edit(dialog, 'appnd', 'append');
  await expectText(dialog.locator('del'), '2 - root.appnd(a);');
  await expectText(dialog.locator('ins'), '2 + root.append(a);');
  await click(dialog, 'Apply');
  await noDialogs(tavern);
  await expectText(tavern.app(1).locator('body'), '1');
  const repaired = `Twice 🐉  \r\n\r\n${block}\r\n\r\n${block.replace('appnd', 'append')}\r\n`;
  await saved(([, { mes, swipes }]) => assert.deepEqual([mes, swipes], [repaired, [text, repaired]]));
  assert.equal(tavern.model.requests.length, 0);

  await tavern.reload();
  await click(await inspect(tavern, 1), 'Roll back');
  await saved(([, { mes, swipes }]) => assert.deepEqual([mes, swipes], [text, [text, text]]));
});

test('the model is asked only by the button, sees source and error alone, and runs no macro', async () => {
  const source = String.raw`const label = '{{setvar::leak::1}} <USER>'.replace(/\{\}/, '');` + '\nroot.appnd(label);';
  // The macro is only in the editor, since the host runs those in the chat whenever it counts tokens.
  const written = fence('js', source.replace('setvar', 'plain'));
  await tavern.openChat([{ user: 'A private thought.' }, written]);
  await tavern.block().getByRole('status').waitFor();
  await click(tavern.block(), 'Repair');
  const dialog = tavern.page.getByRole('dialog', { name: 'Repair' });
  await editor(dialog).fill(source);
  assert.equal(tavern.model.requests.length, 0);

  tavern.model.reply(
    `Here:\n\n${fence('js', source.replace('appnd', 'append').replaceAll('{', '{\u200b'))}\n\nA typo.`,
  );
  await click(dialog, 'Ask the model');
  await expectText(dialog.locator('ins'), /2 \+ root\.append\(label\);$/);
  const asked = JSON.stringify(tavern.model.lastPrompt);
  assert.ok(tavern.model.lastPrompt.at(-1).content.replaceAll('\u200b', '').includes(source), asked);
  assert.match(asked, /line 2: .*appnd is not a function/);
  assert.doesNotMatch(asked, /private thought|Interactive blocks/);
  assert.equal(await tavern.command('/getvar leak'), '');
  assert.equal(await editor(dialog).inputValue(), source.replace('appnd', 'append'));
  assert.deepEqual(
    (await tavern.messages()).map(({ mes }) => mes),
    ['A private thought.', written],
  );
});

test('an answer that is cut off, has no code or fails leaves the source alone and says why', async () => {
  await tavern.openChat([fence('js', 'broken();')]);
  const dialog = await openRepair(tavern);
  for (const [answer, options, cause] of [
    ['```js\nfixed(', {}, /cut off/],
    ['I cannot help.', {}, /no code/],
    ['', { status: 500 }, /did not answer/],
  ]) {
    tavern.model.reply(answer, options);
    await click(dialog, 'Ask the model');
    await expectText(dialog.getByRole('alert'), cause);
    assert.equal(await editor(dialog).inputValue(), 'broken();');
  }
});

test('a preview has its libraries and none of the app’s permissions, and shows errors', async () => {
  const url = tavern.web.route('/data', { json: 1 });
  const source = `await ember.state.write({ key: 'k', value: 1 });\nroot.append('live ' + localStorage.length);`;
  await tavern.openChat([fence('js', source)]);
  await tavern.block().getByRole('button', { name: 'Always in this chat' }).click();
  await expectText(tavern.app().locator('body'), 'live 0');

  const dialog = await openRepair(tavern);
  await editor(dialog).fill(`localStorage.setItem('a', 'b');
const tries = await Promise.allSettled([ember.state.write({ key: 'k', value: 2 }), ember.inject({ content: 'x' }), fetch('${url}')]);
d3.select(root).text(tries.map((each) => each.status).join(' '));`);
  await click(dialog, 'Preview');
  await expectText(preview(dialog).locator('body'), 'rejected rejected rejected');
  assert.equal(await dialog.locator('iframe').evaluate((frame) => frame.contentDocument), null);
  assert.deepEqual(tavern.web.requests, []);
  const entries = await tavern.page.evaluate(() =>
    Object.values(SillyTavern.getContext().chatMetadata.ember.entries).map(({ json }) => json),
  );
  assert.deepEqual(entries, ['1']);

  await editor(dialog).fill('const a = 1;\nnope();');
  await click(dialog, 'Preview');
  await expectText(dialog.getByRole('status'), /^Line 2: .*nope is not defined/);
  await click(dialog, 'Close');
  await tavern.page.getByText('Discard', { exact: true }).click();
  await expectFrames(tavern, 1);
});

test('an app without an id keeps its state through a repair', async () => {
  const source = `const { value } = await ember.state.read({});\nawait ember.state.write({ value: (value ?? 0) + 1 });\nroot.append('was ' + value);`;
  await tavern.openChat([fence('js', source)]);
  await tavern.allow();
  await expectText(tavern.app().locator('body'), 'was null');
  const dialog = await openRepair(tavern);
  await edit(dialog, 'was ', 'now ');
  await click(dialog, 'Apply');
  await tavern.allow();
  await expectText(tavern.app().locator('body'), 'now 1');
});

test('a broken manifest can be repaired', async () => {
  await tavern.openChat([declared(`root.append('mended');`, { permissions: ['host.sbmit'] })]);
  const dialog = await openRepair(tavern);
  await edit(dialog, 'sbmit', 'submit');
  await click(dialog, 'Apply');
  await expectText(tavern.app().locator('body'), 'mended');
});

test('if the message changed meanwhile, applying is refused, and rolling back keeps the change', async () => {
  const change = () => tavern.page.evaluate(() => (SillyTavern.getContext().chat[1].mes += '\n\nAnd more.'));
  await tavern.openChat([{ user: 'Go' }, fence('js', 'broken();')]);
  let dialog = await openRepair(tavern);
  await editor(dialog).fill(`root.append('fixed');`);
  await change();
  await click(dialog, 'Apply');
  await expectText(dialog.getByRole('alert'), /message has changed/);
  assert.equal(await editor(dialog).inputValue(), `root.append('fixed');`);
  assert.match((await tavern.messages())[1].mes, /broken/);
  await tavern.tidy();

  await tavern.openChat([{ user: 'Go' }, fence('js', 'broken();')]);
  dialog = await openRepair(tavern);
  await editor(dialog).fill(`root.append('fixed');`);
  await click(dialog, 'Apply');
  await toastWith(tavern, 'was applied');
  await noDialogs(tavern);
  await change();
  await tavern.command('/sys Later.');
  dialog = await inspect(tavern);
  await dialog.getByText('Source before the repair').click();
  await expectText(dialog.locator('details pre').last(), 'broken();');
  await click(dialog, 'Roll back');
  await saved(([, { mes }]) => assert.equal(mes, `${fence('js', 'broken();')}\n\nAnd more.`));
});

test('a block that a regex script supplied says that its source is not in the message', async () => {
  const regexScripts = [{ findRegex: '/\\[STATUS\\]/', replaceString: fence('js', 'broken();') }];
  await tavern.openChat([{ user: 'Go' }, '[STATUS]'], { character: { regexScripts } });
  const dialog = await inspect(tavern);
  await dialog.getByText('The source is not in the message').waitFor();
  assert.equal(await dialog.getByRole('button', { name: 'Repair' }).count(), 0);
});
