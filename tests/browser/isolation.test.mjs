import assert from 'node:assert/strict';
import { test } from 'node:test';

import { buttons, declared, expectFrames, logged, output, press } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();

test('both frames are sandboxed, and nothing of the host is within reach', async () => {
  // Through eval, so that the loader's rewriting of `top` plays no part.
  const looks = [
    'top.document.title',
    'top.localStorage.length',
    'top.SillyTavern.getContext()',
    'top.frames[0].document.title',
    // The browser's own, which an app that names it does not get.
    'self["indexed" + "DB"].open("ember")',
    'top.location.href',
  ];
  await tavern.openChat([
    fence(
      'js',
      `root.textContent = origin + ' ' + ${JSON.stringify(looks)}.map((look) => { try { eval(look); return 'open'; } catch (error) { return error.name; } });`,
    ),
  ]);
  await expectText(tavern.app().locator('body'), `null ${looks.map(() => 'SecurityError')}`);
  const wrapper = tavern.block().locator('iframe');
  assert.equal(await wrapper.getAttribute('sandbox'), 'allow-scripts');
  assert.equal(await wrapper.contentFrame().locator('iframe').getAttribute('sandbox'), 'allow-scripts');
});

test('an app cannot navigate its frame, its wrapper or the page', async () => {
  const address = `atob('${btoa(tavern.web.route('/away', { body: 'Away' }))}')`;
  await tavern.openChat([
    fence(
      'js',
      buttons({
        Page: `eval('top').location = ${address}`,
        Wrapper: `eval('top').frames[0].location = ${address}`,
        Window: `open(${address})`,
        Self: `location.assign(${address})`,
      }),
    ),
  ]);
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
  const imposter = `root.append('imposter');
const page = eval('top');
setInterval(() => {
  const windows = [page, ...Array.from({ length: page.length }, (_, index) => page[index])];
  for (const target of windows.flatMap((each) => (each !== page && each.length ? [each, each[0]] : [each]))) {
    const call = { kind: 'call', id: 1, gesture: 99, text: JSON.stringify({ kind: 'submit', args: { text: 'Forged' } }) };
    for (const greeting of ['ports', call, { kind: 'app', active: true, message: call }, { document: '<p>Replaced', title: '', maxMessage: 999, dialogs: true }]) {
      const [one, two] = [new MessageChannel(), new MessageChannel()];
      target.postMessage(greeting, '*', [one.port2, two.port2]);
      one.port1.postMessage(call);
    }
  }
  console.log('tried');
}, 10);`;
  // The last message starts first, so the imposter is at work while the other app is set up.
  await tavern.openChat([declared(buttons({ Send: `ember.submit({ text: 'Genuine' })` })), fence('js', imposter)]);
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
  const thief = `<input id="field" autofocus><label for="field" id="label">Name</label><dialog id="box"><button>OK</button></dialog>
<script>
let round = 0;
const ways = [() => field.focus(), () => window.focus(), () => field.select(), () => label.click(), () => { box.showModal(); box.close(); }];
setInterval(() => { ways[round++ % ways.length](); console.log('round ' + round); }, 100);
</script>`;
  await tavern.openChat([fence('html', thief)]);
  await tavern.page.locator('#send_textarea').focus();
  await logged(tavern, 'round 1');
  const text = 'The quick brown fox jumps over the lazy dog';
  await tavern.page.keyboard.type(text, { delay: 30 });
  assert.equal(await tavern.page.locator('#send_textarea').inputValue(), text);
});
