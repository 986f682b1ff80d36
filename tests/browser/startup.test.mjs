import assert from 'node:assert/strict';
import { test } from 'node:test';

import { expectFrames } from '../support/apps.mjs';
import { expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern({ waitForEmber: false });
const APP = fence('js', `root.append('ran');`);

async function expectFailure(reason) {
  await tavern.page.waitForFunction(() => Ember.phase === 'failed');
  assert.match(await tavern.page.locator('#ember-settings [role=alert]').textContent(), reason);
  await tavern.openChat([APP]);
  await expectText(tavern.message(0).locator('code'), /root\.append/);
  await expectFrames(tavern, 0);
}

test('a chat that was drawn before the binding arrived is drawn again', async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await tavern.page.route('**/*.wasm', (route) => released.then(() => route.continue()), { times: 1 });
  await tavern.restart();
  await tavern.openChat([APP]);
  await tavern.message(0).locator('code').waitFor();
  release();
  await expectText(tavern.app().locator('body'), 'ran');
});

test('a failed start says why, and leaves blocks readable', async () => {
  await tavern.page.route('**/*.wasm', (route) => route.fulfill({ status: 404 }), { times: 1 });
  await tavern.restart();
  await expectFailure(/ember_wasm_bg\.wasm could not be loaded \(HTTP 404\)/);
});

test('nothing runs in a browser that ignores the sandbox', async () => {
  await tavern.page.addInitScript(() => {
    const { setAttribute } = Element.prototype;
    HTMLIFrameElement.prototype.setAttribute = function (name, value) {
      if (name !== 'sandbox') setAttribute.call(this, name, value);
    };
  });
  await tavern.restart();
  await expectFailure(/does not isolate frames \(origin, page, wrapper, storage\)/);
});
