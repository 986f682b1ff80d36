// The story's record, where the host's own ways matter. Its rules are tested in Rust.

import assert from 'node:assert/strict';
import { test } from '#test';

import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { playAtRandom } from '../support/random-player.mjs';
import { gains, shop, Shopper } from '../support/shop.mjs';

const tavern = useTavern();
const player = new Shopper(tavern);

test('a random player ends with the gold that they have counted', async () => {
  await player.begin();
  await playAtRandom(player, {
    seed: Number(process.env.EMBER_SEED ?? 7_654_321),
    actions: Number(process.env.EMBER_ACTIONS ?? 14),
  });
});

test('a purchase outlasts a Continue, an edit, a failed reply, a deleted swipe and a branch', async () => {
  await player.begin();
  await player.turn(`${gains(10)} _.add('luck', {{roll:d1000}});`);
  const { luck } = await player.values();
  await player.buy(tavern.app(0, 2).getByRole('button'));
  await player.generate(` ${gains(500)}`, () => tavern.command('/continue'));
  await player.expect({ gold: 606 });
  await player.edit(2, '10', '50');
  await player.expect({ gold: 646, luck, day: 2 });

  await player.turn('', { status: 500 });
  await player.buy(tavern.app(0, 2).getByRole('button'));
  await player.turn(gains(1));
  assert.match(JSON.stringify(tavern.model.lastPrompt), /Purse: 642\./);
  await player.generate(gains(2), () => player.swipe('right'));
  await tavern.command('/delswipe');
  await player.expect({ gold: 643, things: 2 });
  await tavern.command('/branch-create 2');
  await expectText(tavern.app(0, 2).locator('output'), '642');
});

test('a small change to large variables is stored', async () => {
  const variables = { gold: 100, log: Array.from({ length: 12_000 }, (_, day) => `${day}`.padEnd(100, '.')) };
  const button = `root.append('Change'); onclick = async () => {
    await ember.variables.set('gold', 2);
    await ember.variables.update(({ log }) => log.push('End'));
    root.textContent = ember.variables.get('gold') + ember.variables.get('log').at(-1);
  };`;
  const greeting = fence('js', button);
  const character = { name: shop.name, greeting, extensions: { ember: { version: 1, variables: { gold: 100 } } } };
  await player.begin(character, [{ mes: greeting, variables: [{ stat_data: variables, schema: {} }] }]);
  await tavern.app().getByText('Change').click();
  await expectText(tavern.app().locator('body'), '2End');
});

test('a cut patch, a later initial value and an app’s undone deletion all fit the record', async () => {
  await player.begin();
  const reply = `<think>${gains(7)}</think>Paid. <JSONPatch>[{"op": "delta", "path": "/gold", "value": 10}]</JSONPatch>`;
  const cut = reply.indexOf('"value"');
  await player.turn(reply.slice(0, cut));
  await player.area.getByText('it is cut off').waitFor({ state: 'attached' });
  await player.generate(reply.slice(cut), () => tavern.command('/continue'));
  await player.expect({ gold: 110 });

  await tavern.page.evaluate(async () => {
    const { characters, characterId, loadWorldInfo, saveWorldInfo } = SillyTavern.getContext();
    const name = characters[characterId].data.extensions.world;
    const book = await loadWorldInfo(name);
    book.entries[0].content += '\n{{// New.}}\nfame: 1';
    await saveWorldInfo(name, book, true);
  });
  await player.turn(`${gains(1)} _.add('fame', 1);`);
  await player.edit(2, '10', '20');
  await player.expect({ gold: 121, fame: 2 });

  const remove = `root.append('Remove'); onclick = () => deleteChatMessages([4]);`;
  await player.turn(`${gains(100)}\n\n${fence('js', remove)}`);
  await tavern.app(0, 6).getByText('Remove').click();
  await tavern.allow(0, 6);
  await tavern.page.locator('.toast-message', { hasText: 'deleted message #4' }).click();
  await tavern.page.locator('dialog[open] .popup-button-ok').click();
  await expectText(tavern.message(5), 'On.');
  await player.turn(gains(1000));
  await player.expect({ gold: 1221, fame: 2 });
});

test('a purchase on another device while the reply streams here is kept', async () => {
  await player.begin();
  await player.turn(gains(10));
  const reply = tavern.model.reply(gains(20), { holdAt: 'Time' });
  await tavern.send('On.', { wait: false });
  await reply.held;
  const { metadata, messages } = tavern.readChat();
  const json = JSON.stringify({ by: 'click', patch: { stat_data: { gold: ['by', 110, 106] } } });
  metadata.ember.entries[`record/${messages[2].extra.ember.stamp}/00000000001`] = { json, at: 1 };
  tavern.data.writeChat(tavern.current, {
    speaker: shop.name,
    metadata: { ...metadata, emberSave: 'other' },
    messages,
  });
  reply.release();
  await player.expect({ gold: 126 });
  await eventually(() => assert.equal(tavern.readChat().messages.length, 5));
  await tavern.idle();
  await tavern.page.evaluate(() => SillyTavern.getContext().reloadCurrentChat());
  await player.expect({ gold: 126, day: 2 });
});

test('a purchase is saved without a download, and compressed if the host compresses its saves', async (t) => {
  const compress = (enabled) =>
    tavern.page.evaluate(async (enabled) => {
      const { setRequestCompressionConfig } = await import('/scripts/request-compression.js');
      setRequestCompressionConfig({ enabled, minPayloadSize: 0, timeout: 20_000 });
    }, enabled);
  await player.begin({ ...shop, greeting: 'Welcome. '.repeat(3000) });
  await compress(true);
  t.after(() => compress(false));
  const seen = new Set();
  const note = (request) => {
    const [, kind] = /chats\/(save|get)$/.exec(request.url()) ?? [];
    if (kind) seen.add(`${kind} ${request.headers()['content-encoding']}`);
  };
  tavern.page.on('request', note);
  await player.buy();
  await eventually(() => assert.equal(tavern.readChat().messages[0].variables[0].stat_data.gold, 96));
  tavern.page.off('request', note);
  assert.deepEqual([...seen], ['save gzip']);
});
