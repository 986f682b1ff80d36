import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { test } from '#test';

import { expectFrames } from '../support/apps.mjs';
import { expectText, fence, useTavern } from '../support/index.mjs';

const folder = '余烬 (copy)';
const tavern = useTavern({ waitForEmber: false, folder, libraries: false });
const APP = fence('js', `root.append('ran');`);

async function expectFailure(reason) {
  await tavern.page.waitForFunction(() => Ember.phase === 'failed');
  assert.match(await tavern.page.locator('#ember-settings [role=alert]').textContent(), reason);
  await tavern.openChat([APP]);
  await expectText(tavern.message(0).locator('code'), /root\.append/);
  await expectFrames(tavern, 0);
}

/** Runs an app, and gives the address of its wrapper, which a `srcdoc` one lacks. */
async function runApp() {
  await tavern.page.waitForFunction(() => globalThis.Ember?.phase === 'ready');
  await tavern.openChat([APP]);
  await expectText(tavern.app().locator('body'), 'ran');
  const wrapper = tavern.block().locator('iframe');
  assert.equal(await wrapper.evaluate((frame) => frame.contentDocument), null);
  return wrapper.getAttribute('src');
}

const removeWorker = () =>
  tavern.page.evaluate(async () => {
    for (const registration of await navigator.serviceWorker.getRegistrations()) await registration.unregister();
  });

/** Installs a build whose worker is what `edit` makes of the present one's script. */
function updateWorker(edit) {
  const [worker, index] = ['worker.js', 'index.js'].map((name) =>
    tavern.data.path('extensions', folder, 'ember-extension/dist', name),
  );
  const version = () => createHash('sha256').update(fs.readFileSync(worker)).digest('hex').slice(0, 16);
  const before = version();
  fs.writeFileSync(worker, edit(fs.readFileSync(worker, 'utf8')));
  fs.writeFileSync(index, fs.readFileSync(index, 'utf8').replace(before, version()));
}

test('a worker serves wrappers from the first load, comes back if it is removed, and controls no page', async () => {
  const address = await runApp();
  assert.match(address, /\/frames\/wrapper$/);
  const tab = await tavern.context.newPage();
  assert.equal((await tab.goto(address)).status(), 404);
  await tab.close();

  await removeWorker();
  assert.equal(await runApp(), address);
});

test('it serves them after a hard reload', async () => {
  const { page } = tavern;
  const session = await tavern.context.newCDPSession(page);
  await Promise.all([page.waitForEvent('load'), session.send('Page.reload', { ignoreCache: true })]);
  await session.detach();
  await page.waitForFunction(
    () => (globalThis.SillyTavern?.getContext().onlineStatus ?? 'no_connection') !== 'no_connection',
  );
  assert.match(await runApp(), /\/frames\/wrapper$/);
});

test('after an update, the first wrapper is the new one', async () => {
  updateWorker((script) => script.replace('<body>', '<body id=updated>'));
  await tavern.restart();
  await runApp();
  assert.equal(await tavern.block().frameLocator('iframe').locator('body').getAttribute('id'), 'updated');
  assert.equal(await tavern.page.evaluate(() => navigator.serviceWorker.controller), null);
});

test('a browser that does not isolate a served wrapper gets plain ones', async () => {
  updateWorker((script) => script.replace('`sandbox ', '`ignored '));
  await tavern.restart();
  assert.equal(await runApp(), null);
});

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

test('what SillyTavern has renamed or moved is named, and apps run without it', async () => {
  // SillyTavern needs its own exports, so it is Ember that asks for others.
  const askForOthers = async (route) => {
    const response = await route.fetch();
    const body = (await response.text()).replaceAll('copyText', 'copyWords').replace('authors-note.js', 'moved.js');
    await route.fulfill({ response, body });
  };
  await tavern.page.route('**/ember-extension/*/index.js', askForOthers, { times: 1 });
  await tavern.restart();
  await runApp();
  assert.match(
    await tavern.page.locator('#ember-settings [role=alert]').textContent(),
    /lacks setFloatingPrompt \(\/scripts\/moved\.js\), copyWords \(\/scripts\/utils\.js\), so parts/,
  );
});

test('a failed start says why, and leaves blocks readable', async () => {
  await tavern.page.route('**/*.wasm', (route) => route.fulfill({ status: 404 }), { times: 1 });
  await tavern.restart();
  await expectFailure(/ember_wasm_bg\.wasm could not be loaded \(HTTP 404\)/);
});

test('nothing runs in a browser that has no workers and ignores the sandbox', async () => {
  await tavern.page.addInitScript(() => {
    delete Navigator.prototype.serviceWorker;
    const { setAttribute } = Element.prototype;
    HTMLIFrameElement.prototype.setAttribute = function (name, value) {
      if (name !== 'sandbox') setAttribute.call(this, name, value);
    };
  });
  await tavern.restart();
  await expectFailure(/does not isolate frames \(sandbox\)/);
});
