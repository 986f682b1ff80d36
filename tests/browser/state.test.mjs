import assert from 'node:assert/strict';
import { test } from '#test';
import { setTimeout as sleep } from 'node:timers/promises';

import { buttons, declared, output, press } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();

const counter = (scope = 'chat') =>
  buttons({
    Add: `{ const { value } = await ember.state.read({ key: 'n', scope: '${scope}' }); await ember.state.write({ key: 'n', scope: '${scope}', value: value + 1 }); return value + 1; }`,
    Read: `(await ember.state.read({ key: 'n', scope: '${scope}' })).value`,
  });
const COUNTER = declared(counter());
const onDisk = (where) => tavern.readChat(where).metadata.ember?.entries['chat/probe/n']?.json;

async function expectAfter(label, value, index) {
  await press(tavern, label, index);
  await expectText(output(tavern, index), String(value));
}

async function firstAdd(index) {
  await press(tavern, 'Add', index);
  await tavern.block(index).getByRole('button', { name: 'Always in this chat' }).click();
  await expectText(output(tavern, index), '1');
}

for (const [kind, open] of [
  ['a chat', (messages) => tavern.openChat(messages)],
  ['a group', (messages) => tavern.openGroup(messages)],
]) {
  test(`in ${kind}, a write survives an immediate switch and reaches the file`, async () => {
    const other = await tavern.addChat(['Elsewhere.']);
    const home = await open([COUNTER]);
    await firstAdd();
    await tavern.switchTo(other);
    await tavern.switchTo(home);
    await expectAfter('Read', 1);
    await expectAfter('Add', 2);
    await eventually(() => assert.equal(onDisk(home), '2'));
    assert.equal(tavern.readChat(other).metadata.ember, undefined);
  });
}

test('a switch in the moment when the save is due costs no chat a message', async () => {
  const home = await tavern.openChat([COUNTER]);
  const other = await tavern.addChat(['One.', 'Two.', 'Three.'], { beside: home });
  await firstAdd();
  await eventually(() => assert.equal(onDisk(home), '1'));
  // Ember's look at the file is under way as the other chat starts to load.
  let look;
  const delay = (route) => (look = sleep(600).then(() => route.continue()));
  await tavern.page.route('**/api/chats/recent', delay, { times: 1 });
  await Promise.all([tavern.page.waitForRequest('**/api/chats/recent'), press(tavern, 'Add')]);
  await tavern.switchTo(other);
  await look;
  assert.equal((await tavern.messages()).length, 3);
  assert.deepEqual([tavern.readChat(other).messages.length, tavern.readChat(home).messages.length], [3, 1]);
  await tavern.switchTo(home);
  await expectAfter('Read', 2);
});

test('a write during a generation loses neither itself nor the reply', async () => {
  await tavern.openChat([COUNTER]);
  const stream = tavern.model.reply('A long, slow reply.', { holdAt: 'long' });
  await tavern.send('Hello', { wait: false });
  await stream.held;
  await firstAdd();
  stream.release();
  await eventually(() =>
    assert.deepEqual([onDisk(), tavern.readChat().messages.at(-1).mes], ['1', 'A long, slow reply.']),
  );
});

test('an app without an id keeps its state through an immediate reload, and a deletion before it', async () => {
  await tavern.openChat(['First.', fence('js', counter()), fence('js', counter())]);
  await firstAdd(0);
  await tavern.reload();
  await tavern.command('/cut 0');
  await expectAfter('Read', 1, 0);
  await expectAfter('Read', null, 1);
});

test('state follows a rename and a branch, and the branch goes its own way', async () => {
  const home = await tavern.openChat([COUNTER]);
  await firstAdd();
  await tavern.command('/renamechat Renamed');
  await expectAfter('Read', 1);
  // The host's delayed save of its settings can end while the branch is loading.
  await tavern.page.route('**/api/chats/get', async (route) => {
    await tavern.page.evaluate(() => SillyTavern.getContext().eventSource.emit('settings_updated'));
    await route.continue();
  });
  await tavern.command('/branch-create 0');
  await tavern.page.unrouteAll({ behavior: 'wait' });
  await expectAfter('Add', 2);
  await tavern.switchTo({ ...home, chat: 'Renamed' });
  await expectAfter('Read', 1);
});

test('story state goes back with a swipe, a deletion and a branch', async () => {
  const story = declared(counter('story'));
  await tavern.openChat([story]);
  await firstAdd();
  tavern.model.reply(story, { chunkSize: 500 });
  await tavern.send('Onward.');
  await expectAfter('Add', 2, 1);

  tavern.model.reply(`Another way.\n\n${story}`, { chunkSize: 500 });
  await tavern.page.locator('.last_mes .swipe_right').click();
  await tavern.message(2).getByText('Another way.').waitFor();
  await expectAfter('Read', 1, 1);
  await tavern.idle();
  await tavern.page.locator('.last_mes .swipe_left').click();
  await tavern.message(2).getByText('Another way.').waitFor({ state: 'detached' });
  await expectAfter('Read', 2, 1);

  tavern.model.reply(story, { chunkSize: 500 });
  await tavern.send('Further.');
  await expectAfter('Read', 2, 2);
  await tavern.command('/cut 2');
  await expectAfter('Read', 2, 1);
  await tavern.command('/branch-create 0');
  await expectAfter('Read', 1);
});

test('a write that the browser cannot keep is rejected, and not stored', async () => {
  await tavern.openChat([COUNTER]);
  await firstAdd();
  await tavern.page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (...values) {
      if (this.name !== 'journal') return put.apply(this, values);
      IDBObjectStore.prototype.put = put;
      throw new DOMException('The disk is full.', 'QuotaExceededError');
    };
  });
  await press(tavern, 'Add');
  await expectText(output(tavern), /The disk is full/);
  await expectAfter('Read', 1);
});
