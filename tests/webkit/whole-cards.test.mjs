import assert from 'node:assert/strict';
import { test } from '#test';

import { ferry } from '../../gallery/ferry.mjs';
import { fence } from '../support/index.mjs';
import { useWebKit } from '../support/webkit.mjs';

const webKit = useWebKit();
const { tavern } = webKit;

test("a card's scripts, schema and status bar work after one question", async () => {
  await tavern.openChat([], { character: ferry });
  await webKit.allowCard();
  await webKit.expectInApp('#coins', /^3$/);
  tavern.model.reply('Too far. <JSONPatch>[{ "op": "delta", "path": "/vigour", "value": -50 }]</JSONPatch>');
  await tavern.command('/send Row. | /trigger await=true');
  // Only the card's schema keeps it from falling below zero.
  await webKit.expectInApp('#vigour', /^0$/, 1);
  assert.match(JSON.stringify(tavern.model.lastPrompt), /vigour: 10/);
});

test('a front end imports Vue and outside code, and keeps a value in IndexedDB', async () => {
  const word = tavern.web.route('/word.js', { type: 'text/javascript', body: `export default 'reeds';` });
  const page = `<output></output><script type="module">
import { createApp } from 'vue';
import word from '${word}';
const opening = indexedDB.open('notes');
opening.onupgradeneeded = () => opening.result.createObjectStore('all').put(word, 1);
opening.onsuccess = () => {
  const reading = opening.result.transaction('all').objectStore('all').get(1);
  reading.onsuccess = () => createApp({ render: () => reading.result }).mount('output');
};
</script>`;
  await tavern.openChat([fence('html', page)]);
  await webKit.allow();
  await webKit.expectInApp('output', /^reeds$/);
});
