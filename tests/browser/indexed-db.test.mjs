import assert from 'node:assert/strict';
import { test } from '#test';

import { expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();

/** An app whose `write(job)` and `read(job)` run a transaction on one store, and give the job's result. */
const APP = fence(
  'js',
  `const result = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  const open = (version, upgrade) => result(Object.assign(indexedDB.open('背包', version), { onupgradeneeded: upgrade }));
  const db = await open(undefined, ({ target }) => {
    target.result.createObjectStore('items', { autoIncrement: true }).createIndex('name', 'name', { unique: true });
  });
  const transact = (mode) => (job) => new Promise((resolve, reject) => {
    const transaction = db.transaction('items', mode), request = job(transaction.objectStore('items'));
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () => reject(transaction.error);
  });
  window.bag = { db, open, result, read: transact('readonly'), write: transact('readwrite') };
  root.textContent = 'Open';`,
);

async function opened(index) {
  await expectText(tavern.app(index).locator('#root'), 'Open');
  return tavern.appFrame(index);
}

test('every kind of value lasts with its chat, and another chat has none of it', async () => {
  const where = await tavern.openChat(APP);
  await (
    await opened()
  ).evaluate(async () => {
    const rope = {
      name: 'rope',
      at: new Date(5),
      odd: [NaN, undefined, 7n, '\ud83d'],
      tags: new Map([[1, new Set('a')]]),
    };
    Object.assign(rope, {
      self: rope,
      bytes: new Uint16Array([300]),
      file: new File(['🐉'], 'a.txt'),
      long: '🐉"'.repeat(300_000),
    });
    await window.bag.write((store) => store.add(rope));
    await window.bag.write((store) => store.add({ name: 'oil' }));
    await window.bag.write((store) => store.delete(2));
  });
  await tavern.openChat(APP);
  assert.equal(await (await opened()).evaluate(() => window.bag.read((store) => store.count())), 0);

  await tavern.switchTo(where);
  const seen = await (
    await opened()
  ).evaluate(async () => {
    const { at, odd, tags, self, bytes, file, long } = await window.bag.read((store) =>
      store.index('name').get('rope'),
    );
    const next = await window.bag.write((store) => store.add({ name: 'lamp' }));
    const isWhole = [self.self === self, odd.join() === 'NaN,,7,\ud83d', long === '🐉"'.repeat(300_000)];
    return [+at, [...tags.get(1)], bytes[0], file.name, await file.text(), isWhole, next, await indexedDB.databases()];
  });
  assert.deepEqual(seen, [5, ['a'], 300, 'a.txt', '🐉', [true, true, true], 3, [{ name: '背包', version: 1 }]]);
});

test('two apps that write at once lose nothing, and hear of an upgrade and a deletion', async () => {
  await tavern.openChat([APP, APP]);
  const frames = [await opened(0), await opened(1)];
  const addTen = (who) =>
    Promise.all([...'0123456789'].map((at) => window.bag.write((store) => store.add({ name: who + at }))));
  const keys = await Promise.all(frames.map((frame, at) => frame.evaluate(addTen, `${at}:`)));
  assert.equal(new Set(keys.flat()).size, 20);
  for (const frame of frames) assert.equal(await frame.evaluate(() => window.bag.read((store) => store.count())), 20);

  await frames[0].evaluate(async () => {
    window.bag.db.close();
    (await window.bag.open(2, ({ target }) => target.result.createObjectStore('maps'))).close();
  });
  const after = await frames[1].evaluate(async () => {
    const { db, open, result } = window.bag;
    const changed = new Promise((resolve) => (db.onversionchange = ({ newVersion }) => resolve(newVersion)));
    const next = await open();
    const count = await result(next.transaction('items').objectStore('items').count());
    next.close();
    const version = await changed;
    await result(indexedDB.deleteDatabase('背包'));
    return [version, [...next.objectStoreNames], count];
  });
  assert.deepEqual(after, [2, ['items', 'maps'], 20]);
  assert.deepEqual(await frames[0].evaluate(() => indexedDB.databases()), []);
});

test('a transaction that passes the quota or breaks an index aborts whole', async () => {
  await tavern.openChat(APP);
  const seen = await (
    await opened()
  ).evaluate(async () => {
    const both = (second) =>
      window.bag.write((store) => [store.add({ name: 'rope' }), store.add(second)]).catch(({ name }) => name);
    const failures = [await both('x'.repeat(5_000_000)), await both({ name: 'rope' })];
    await both({ name: 'oil' });
    return [failures, await window.bag.read((store) => store.getAllKeys())];
  });
  assert.deepEqual(seen, [
    ['QuotaExceededError', 'ConstraintError'],
    [1, 2],
  ]);
});
