import assert from 'node:assert/strict';
import { test } from '#test';

import { buttons, declared, expectFrames, logged, output, press } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { FOCUS_THIEF, IMPOSTER, LOOKING, NOTHING_IN_REACH, STYLED, navigating } from '../support/sample-apps.mjs';

const tavern = useTavern();

test('both frames are sandboxed, and nothing of the host is within reach', async () => {
  await tavern.openChat([LOOKING]);
  await expectText(tavern.app().locator('body'), NOTHING_IN_REACH);
  const wrapper = tavern.block().locator('iframe');
  assert.match(await wrapper.getAttribute('src'), /\/frames\/wrapper$/);
  assert.equal(await wrapper.evaluate((frame) => frame.contentDocument), null);
  assert.equal(await wrapper.contentFrame().locator('iframe').getAttribute('sandbox'), 'allow-scripts');
});

test('an app cannot navigate its frame, its wrapper or the page', async () => {
  await tavern.openChat([navigating(tavern.web.route('/away', { body: 'Away' }))]);
  for (const target of ['Page', 'Wrapper']) {
    await press(tavern, target);
    await expectText(output(tavern), /^SecurityError/);
  }
  await press(tavern, 'Window');
  await press(tavern, 'Self');
  await tavern.block().getByText('tried to leave its frame').waitFor();
  assert.deepEqual([tavern.web.requests, tavern.context.pages().length, tavern.page.url()], [[], 1, tavern.url]);
});

test('an app that reloads itself starts again, once', async () => {
  await tavern.openChat([
    fence('js', `console.log('run');\n${buttons({ Again: 'location.reload()', Read: 'ember.state.read()' })}`),
  ]);
  const first = await tavern.appFrame();
  await press(tavern, 'Again');
  await eventually(() => assert.ok(first.isDetached()));
  await press(tavern, 'Read');
  await tavern.allow();
  await expectText(output(tavern), /"value":null/);
  await expectFrames(tavern, 1);
});

test('one app cannot speak for another', async () => {
  // The last message starts first, so the imposter is at work while the other app is set up.
  await tavern.openChat([declared(buttons({ Send: `ember.submit({ text: 'Genuine' })` })), IMPOSTER]);
  await logged(tavern, 'tried');
  await press(tavern, 'Send', 0);
  await tavern.allow(0);
  await expectText(output(tavern, 0), /"submitted":true/);
  assert.deepEqual(
    (await tavern.messages()).slice(2).map(({ mes }) => mes),
    ['Genuine'],
  );
});

test('message text cannot forge a block, or restyle a request', async () => {
  const forged = '<span data-ember-slot="ember0000">Mine</span><style>button, div { display: none !important }</style>';
  // A user's HTML is left to SillyTavern, whose styles reach every message.
  await tavern.openChat([{ user: forged }, fence('js', `root.append('real'); await ember.state.read();`)]);
  await tavern.allow(0, 1);
  await expectText(tavern.block(0, 0), 'Mine');
  await expectFrames(tavern, 1);
});

test('an app does not take the keyboard from the composer', async () => {
  await tavern.openChat([FOCUS_THIEF]);
  await tavern.page.locator('#send_textarea').focus();
  await logged(tavern, 'round 1');
  const text = 'The quick brown fox jumps over the lazy dog';
  await tavern.page.keyboard.type(text, { delay: 30 });
  assert.equal(await tavern.page.locator('#send_textarea').inputValue(), text);
});

test('Tailwind starts in the sandbox before the page has loaded, and leaves no script behind', async () => {
  await tavern.openChat([STYLED]);
  await expectText(tavern.app().locator('output'), '16px with 0');
});
