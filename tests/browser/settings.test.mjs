import assert from 'node:assert/strict';
import { test } from '#test';

import { declared, expectFrames, injected, pressInBar } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { click, closeSettings, openSettings, storedFile, toastWith } from '../support/interface.mjs';

const tavern = useTavern();

const HINTING = declared(`root.append('up'); await ember.inject({ content: 'A hint.' });`, {
  permissions: ['host.inject'],
});
const expectInjected = (texts) => eventually(async () => assert.deepEqual(await injected(tavern), texts));

async function prompt() {
  await closeSettings(tavern);
  await tavern.send('Go on.');
  return JSON.stringify(tavern.model.lastPrompt);
}

test('the stop switch ends every app at once, and lasts through a reload', async () => {
  await tavern.openChat([fence('js', `root.append('one');`), HINTING]);
  await tavern.allow(1);
  await expectInjected(['A hint.']);
  await (await openSettings(tavern)).getByLabel('Stop all apps').check();
  await expectFrames(tavern, 0);
  await expectInjected([]);
  await eventually(() => assert.equal(storedFile(tavern, 'options').options.runApps, false));

  await tavern.reload();
  await tavern.block(0).getByText('Apps are switched off').waitFor();
  await tavern.block(0).getByRole('button', { name: 'Inspect' }).waitFor();
  await (await openSettings(tavern)).getByLabel('Stop all apps').uncheck();
  await expectFrames(tavern, 2);
  await expectInjected(['A hint.']);
});

test('the guide can be edited, counted, reset, and switched off for one character or for all', async () => {
  const open = () => openSettings(tavern, 'Instructions for the model');
  await tavern.openChat(['Hello.'], { character: { name: 'Mira' } });
  const settings = await open();
  const tokens = settings.getByText(/^\d+ tokens$/);
  await expectText(tokens, /^\d{3} tokens$/);
  await settings.getByRole('textbox', { name: 'The instructions' }).fill('Offer dice often.');
  await expectText(tokens, /^\d\d? tokens$/);
  assert.match(await prompt(), /Offer dice often/);

  await (await open()).getByLabel('Inject them for Mira').uncheck();
  assert.doesNotMatch(await prompt(), /Offer dice often/);
  await tavern.openChat(['Hello.']);
  assert.match(await prompt(), /Offer dice often/);

  await click(await open(), 'Reset');
  await tavern.page.getByRole('dialog').getByText('Replace', { exact: true }).click();
  await eventually(() => assert.equal(storedFile(tavern, 'options').options.guideText, null));
  assert.match(await prompt(), /Interactive blocks/);
  await (await open()).getByLabel('Inject compact instructions').uncheck();
  assert.doesNotMatch(await prompt(), /Interactive blocks/);
});

test('decisions and rules are revoked one by one, and cleared apart from the events', async () => {
  const { chat } = await tavern.openChat([[HINTING, HINTING.replaceAll(/probe|hint/g, 'clue')].join('\n\n')]);
  await tavern.allow(0);
  await tavern.block(1).getByRole('button', { name: 'Always in this chat' }).click();
  await expectInjected(['A hint.', 'A clue.']);
  const settings = await openSettings(tavern, 'Permission decisions', 'Runtime events');
  const [decisions, events] = ['Permission decisions', 'Runtime events'].map((name) =>
    settings.locator(`details[aria-label="${name}"]`),
  );
  const ours = decisions.locator(`h6:has-text("${chat}") + ul`).getByRole('listitem');
  await expectText(
    ours.first(),
    /Standing rule\s+Always in this chat add text to the model's prompt[^]*covers: A hint., A clue./,
  );
  await click(ours.first(), 'Revoke');
  await expectInjected(['A hint.']);
  await click(decisions, 'Undo');
  await expectText(ours.last(), /If you revoke this, a standing rule still lets this app: add text/);
  await ours.last().getByRole('button', { name: 'Revoke' }).dblclick();
  await toastWith(tavern, 'A standing rule still lets this app');
  await expectText(ours, /Standing rule/);

  await click(events, 'Clear events');
  await events.getByText('Nothing has happened yet.').waitFor();
  await click(ours, 'Revoke');
  await expectInjected([]);

  await closeSettings(tavern);
  await pressInBar(tavern.block(), 'Restart');
  await tavern.allow();
  await openSettings(tavern);
  await click(decisions, 'Clear decisions');
  await expectInjected([]);
  await eventually(() => {
    const { decisions, rules } = storedFile(tavern, 'answers');
    assert.deepEqual([decisions, rules], [[], []]);
  });
  await events.getByText('allowed: host.inject').waitFor();
});

test('settings from a newer version are left untouched, with a message', async () => {
  const ember = { version: 99, options: { future: true }, library: 'elsewhere' };
  await tavern.restart({ extensionSettings: { ember } });
  await toastWith(tavern, 'from a newer version');
  await (await openSettings(tavern)).getByLabel('Stop all apps').check();
  assert.deepEqual(await tavern.page.evaluate(() => SillyTavern.getContext().extensionSettings.ember), ember);
});

test("in SillyTavern's Chinese the reader gets Chinese, and an app still gets English", async () => {
  await tavern.page.evaluate(() => localStorage.setItem('language', 'zh-cn'));
  await tavern.restart();
  const refused = declared(
    `await ember.inject({ content: 'Rain.' }).catch((error) => { root.append(error.message); throw error; });`,
    { permissions: [] },
  );
  const misspelt = declared('go();', { permissions: ['"$& ${0}"'] });
  await tavern.openChat([[HINTING, refused, misspelt].join('\n\n')]);
  await expectText(
    tavern.block(0).getByRole('group', { name: '来自应用的请求' }),
    /向模型的提示词中添加内容[^]*允许\s*拒绝/,
  );
  await tavern.block(1).getByText('此应用没有声明 host.inject').waitFor();
  await expectText(tavern.app(1).locator('body'), /^this app does not declare host\.inject/);
  await tavern.block(2).getByText('没有名为 "$& ${0}" 的权限；可用的有：host.submit').waitFor();
  await tavern.page.evaluate(() => localStorage.removeItem('language'));
});
