import assert from 'node:assert/strict';
import { test } from '#test';

import { buttons, declared } from '../support/apps.mjs';
import { eventually, fence } from '../support/index.mjs';
import { FOCUS_THIEF, IMPOSTER, LOOKING, NOTHING_IN_REACH, STYLED, navigating } from '../support/sample-apps.mjs';
import { useWebKit } from '../support/webkit.mjs';

const webKit = useWebKit();
const { tavern, browser } = webKit;

test('the worker serves an isolated wrapper, and nothing of the host is within reach', async () => {
  await tavern.openChat([LOOKING]);
  await webKit.expectInApp('#root', new RegExp(`^${NOTHING_IN_REACH}$`));
  const look = (frame) => [frame.src.split('/').at(-1), frame.contentDocument, navigator.serviceWorker.controller];
  assert.deepEqual(await browser.evaluate(look, await webKit.wrapper()), ['wrapper', null, null]);
});

test('an app cannot navigate its frame, its wrapper or the page', async () => {
  await tavern.openChat([navigating(tavern.web.route('/away', { body: 'Away' }))]);
  for (const target of ['Page', 'Wrapper']) {
    await webKit.press(target);
    await webKit.expectInApp('output', /^SecurityError/);
  }
  await webKit.press('Self');
  await webKit.expectInBlock(/tried to leave its frame/);
  assert.deepEqual(
    [tavern.web.requests, (await browser.windows()).length, await browser.evaluate(() => location.href)],
    [[], 1, tavern.url],
  );
});

test('Tailwind starts in the sandbox before the page has loaded, and leaves no script behind', async () => {
  await tavern.openChat([STYLED]);
  await webKit.expectInApp('output', /^16px with 0$/);
});

test('one app cannot speak for another', async () => {
  await tavern.openChat([declared(buttons({ Send: `ember.submit({ text: 'Genuine' })` })), IMPOSTER]);
  await webKit.expectInApp('#root', /imposter/, 1);
  await webKit.press('Send');
  await webKit.allow();
  await webKit.expectInApp('output', /"submitted":true/);
  assert.deepEqual(
    (await tavern.messages()).slice(2).map(({ mes }) => mes),
    ['Genuine'],
  );
});

test('a click in the page or in another app is not input in this one', async () => {
  const waiting = `root.append('waiting'); window.send = () => ember.submit({ text: 'Unasked' }).catch((error) => error.message);`;
  await tavern.openChat([declared(waiting), fence('js', buttons({ Other: '1' }))]);
  await webKit.expectInApp('#root', /waiting/);
  await webKit.press('Other', 1);
  await webKit.expectInApp('output', /^1$/, 1);
  assert.match(await webKit.inApp(0, () => window.send()), /click/);
});

test('an app does not take the keyboard from the composer', async () => {
  await tavern.openChat([FOCUS_THIEF]);
  await browser.evaluate(() => document.querySelector('#send_textarea').focus());
  await eventually(async () => assert.ok(await webKit.wrapper()));
  const text = 'the quick brown fox jumps over the lazy dog';
  await browser.type(text, { delay: 30 });
  assert.equal(await browser.evaluate(() => document.querySelector('#send_textarea').value), text);
  assert.ok((await webKit.inApp(0, () => (0, eval)('round'))) > 0);
});
