// Ember beside other extensions that work on messages.

import assert from 'node:assert/strict';
import { test } from '#test';

import { fillTemplates, installRenderer } from '../support/helper.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern({ extensionSettings: { EjsTemplate: { code_blocks_enabled: false } } });

const madeByRegex = (card) => ({ character: { regexScripts: [{ findRegex: '/CARD/', replaceString: card }] } });
const templatesInCode = (on) =>
  tavern.page.evaluate((on) => (SillyTavern.getContext().extensionSettings.EjsTemplate.code_blocks_enabled = on), on);

test('no renderer finds markup or an address that is left as code', async () => {
  await installRenderer(tavern);
  const runnable = [
    '<script>go()</script>',
    '<IMG src=x onerror=go()>',
    'https://example.com/page',
    '<!-- xb-src: https://example.com/page -->',
  ];
  await tavern.openChat([
    ...runnable.map((code) => ({
      mes: `${fence('text', code)}\n\n<think>\n\n${fence('html', code)}\n\n</think>`,
      extra: { reasoning: fence('html', code) },
    })),
    'Indented:\n\n    &#60;svg onload=go()>',
    'Split: <pre><code>ht<script>0</script>tps://example.com/page</code></pre>',
    fence('python', 'print(1 < 2)'),
  ]);
  await tavern.message(6).locator('pre code.hljs').waitFor();
  assert.deepEqual(await tavern.page.evaluate(() => [...new Set(globalThis.rendered.map((code) => code.trim()))]), [
    'print(1 < 2)',
  ]);
  for (const [id, code] of runnable.entries()) await expectText(tavern.message(id).locator('code').first(), code);
});

test('shown code of any size reaches the page as one node', async () => {
  await tavern.openChat(['Here:']);
  const added = await tavern.page.evaluate(
    async (mes) => {
      const { chat, addOneMessage } = SillyTavern.getContext();
      addOneMessage(chat[chat.push({ ...chat[0], mes, swipes: undefined }) - 1]);
      const changes = await new Promise((resolve) =>
        new MutationObserver(resolve).observe(document.querySelector('.last_mes .mes_text'), {
          childList: true,
          subtree: true,
        }),
      );
      return changes.flatMap(({ addedNodes }) =>
        [...addedNodes].map((it) => [it.querySelectorAll('.hljs-tag').length, it.textContent.trim().length]),
      );
    },
    [2000, 100_000].map((count) => fence('html', '<div>'.repeat(count))).join('\n\n'),
  );
  assert.deepEqual(added, [
    [2000, 10_000],
    [0, 500_000],
  ]);
});

test('code that is kept from renderers is highlighted, copies exactly, and is no template', async () => {
  const code = '<div class="a">\n  <%- secret %> & <b>more</b>\n</div>';
  await tavern.openChat([`<think>\n\n${fence('html', code)}\n\n</think>\n\n${fence('text', code)}`]);
  await tavern.message(0).locator('.hljs-tag').first().waitFor();
  assert.deepEqual(await fillTemplates(tavern, 0, {}), []);
  await tavern.page.evaluate(() => {
    globalThis.copied = [];
    navigator.clipboard.writeText = async (text) => globalThis.copied.push(text.trim());
  });
  for (const index of [0, 1]) await tavern.message(0).getByTitle('Copy code').nth(index).click();
  await eventually(async () => assert.deepEqual(await tavern.page.evaluate(() => globalThis.copied), [code, code]));
});

test('a reply that is only a block does not look unfinished', async () => {
  await tavern.openChat([fence('js', `root.append('Alone')`)]);
  await expectText(tavern.app().locator('body'), 'Alone');
  assert.deepEqual(await fillTemplates(tavern, 0, {}), []);
});

test('a template in a card is filled in, but not where the host would have dropped it', async () => {
  const card = `<style>.hp { color: red } /* <%- style %> */</style>
<div class="hp"><!-- <%- comment %> -->HP <%- hp %> &amp; <%- mood %><pre><%- code %></pre></div>`;
  const app =
    '<div><button onclick="/* <%- handler %> */">Gold <%- gold %></button><script>/* <%- script %> */</script></div>';
  const values = { hp: 7, mood: '<b>calm</b>', gold: 3, name: 'Mira' };
  await tavern.openChat(['Hello, <%- name %>.\n\nCARD'], madeByRegex(card));
  assert.deepEqual(await fillTemplates(tavern, 0, values), ['name', 'hp', 'mood']);
  await expectText(tavern.block().locator('.hp'), /^HP 7 & calm\s+<%- code %>$/);
  await expectText(tavern.block().locator('b'), 'calm');

  await tavern.openChat(['CARD'], madeByRegex(app));
  assert.deepEqual(await fillTemplates(tavern, 0, values), ['gold']);
  await expectText(tavern.app().getByRole('button'), 'Gold 3');
});

test('a template in a fence is filled in only if the user has turned that on', async () => {
  const card = madeByRegex(fence('js', 'root.append(`<%- item %>`);'));
  await tavern.openChat(['CARD'], card);
  assert.deepEqual(await fillTemplates(tavern, 0, {}), []);
  await templatesInCode(true);
  await tavern.openChat(['CARD'], card);
  await templatesInCode(false);
  assert.deepEqual(await fillTemplates(tavern, 0, { item: 'salt & rope' }), ['item']);
  await expectText(tavern.app().locator('body'), 'salt & rope');
});
