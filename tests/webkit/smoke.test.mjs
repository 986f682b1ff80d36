import assert from 'node:assert/strict';
import { test } from '#test';

import { sound } from '../support/files.mjs';
import { eventually, fence } from '../support/index.mjs';
import { CHOICES, SAVING_STATE } from '../support/sample-apps.mjs';
import { useWebKit } from '../support/webkit.mjs';

// As on an iPhone: over plain HTTP, and with sound only after a tap.
const webKit = useWebKit({
  folder: 'Any folder name',
  lan: true,
  libraries: false,
  allExtensions: true,
  browserArgs: ['--autoplay-policy=deny'],
});
const { tavern, browser } = webKit;

test('a reply becomes choice buttons over plain HTTP, and an allowed choice moves the story on', async () => {
  assert.equal(await browser.evaluate(() => isSecureContext), false);
  await tavern.openChat(['You reach a door.', { user: 'I look.' }]);
  tavern.model.reply(`It is ajar.\n\n${CHOICES}\n\nChoose.`);
  await tavern.command('/trigger await=true');

  tavern.model.reply('The door swings wide.');
  await webKit.press('Open the door');
  await webKit.expectInBlock(/send a message as you/);
  await webKit.allow();
  await eventually(() =>
    assert.deepEqual(
      tavern
        .readChat()
        .messages.slice(3)
        .map(({ mes }) => mes),
      ['Open the door', 'The door swings wide.'],
    ),
  );
});

test('state survives an immediate reload', async () => {
  const chat = await tavern.openChat([SAVING_STATE]);
  await webKit.press('Save');
  await webKit.allow();
  await webKit.expectInApp('output', /^{"saved":true}$/);
  await webKit.load();
  await tavern.switchTo(chat);
  await webKit.press('Load');
  await webKit.expectInApp('output', /^{"key":"oil","value":7}$/);
});

test('a sound that a tap asks for plays, however late its file arrives', async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const url = tavern.web.route('/bell.wav', () => released.then(() => sound(1)));
  const page = `<button>Ring</button><output></output><script>
    const say = (text) => (document.querySelector('output').value = text);
    const bell = new Audio('${url}');
    document.querySelector('button').onclick = () => (say('asked'), bell.play().then(() => say('playing'), say));
    fetch('${tavern.web.route('/ready', { body: 'ready' })}').then((answer) => answer.text()).then(say);</script>`;
  await tavern.openChat(fence('html', page));
  await webKit.allow();
  await webKit.expectInApp('output', /^ready$/);
  await webKit.press('Ring');
  await webKit.expectInApp('output', /^asked$/);
  await eventually(async () => assert.equal(await webKit.inApp(0, () => navigator.userActivation.isActive), false));
  release();
  await webKit.expectInApp('output', /^playing$/);
});

test('fragments, history and a reload work in a frame', async () => {
  const page = `<button onclick="location.hash = 'map'">Map</button><button onclick="history.back()">Back</button>
    <button onclick="location.reload()">Again</button><output>new</output>
    <script>onhashchange = () => (document.querySelector('output').value = 'at ' + location.hash)</script>`;
  await tavern.openChat(fence('html', page));
  for (const [label, shown] of Object.entries({ Map: /^at #map$/, Back: /^at $/, Again: /^new$/ })) {
    await webKit.press(label);
    await webKit.expectInApp('output', shown);
  }
});
