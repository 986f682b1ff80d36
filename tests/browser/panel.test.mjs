// The panel, and reading that apps never hold up.

import assert from 'node:assert/strict';
import { test } from '#test';

import { pressInBar } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();

const panel = () => tavern.page.locator('.ember-panel');
const inPanel = () => panel().frameLocator('iframe').frameLocator('iframe');
const boxOf = (selector) => tavern.page.locator(selector).boundingBox();
const starts = () => tavern.logs.filter((line) => line === 'started').length;

test("a card's panel lasts through turns, a swipe and a narrow screen, and covers nothing", async () => {
  const source = `<output></output><button onclick="ember.variables.update((all) => { all.hp += 5; })">Drink</button>
<script>console.log('started'); ember.variables.watch(({ hp }) => (document.querySelector('output').value = hp));</script>`;
  const ember = { panel: { name: 'Hero', source }, variables: { hp: 10 } };
  const hurt = (by) =>
    `Ouch.\n<UpdateVariable><JSONPatch>[{"op":"delta","path":"/hp","value":${-by}}]</JSONPatch></UpdateVariable>`;
  await tavern.openChat(['Hello.'], { character: { extensions: { ember } } });
  await tavern.page.locator('.ember-cards').getByRole('button', { name: 'Allow', exact: true }).click();
  await expectText(inPanel().locator('output'), '10');
  await inPanel().getByRole('button').click();
  await expectText(inPanel().locator('output'), '15');

  tavern.model.reply(hurt(3), { chunkSize: 50 });
  await tavern.send('Fight.');
  await expectText(inPanel().locator('output'), '12');
  await expectText(tavern.message(2), 'Ouch.');
  assert.match(JSON.stringify(tavern.model.lastPrompt), /hp: 15/);
  tavern.model.reply(hurt(1), { chunkSize: 50 });
  await tavern.page.locator('.last_mes .swipe_right').click();
  await expectText(inPanel().locator('output'), '14');

  const chat = await boxOf('#chat');
  assert.ok((await boxOf('.ember-panel')).x >= chat.x + chat.width);
  await tavern.page.setViewportSize({ width: 390, height: 800 });
  await eventually(async () => {
    const [above, sheet, below] = await Promise.all(['#chat', '.ember-panel', '#form_sheld'].map(boxOf));
    assert.ok(above.y + above.height <= sheet.y + 1 && sheet.y + sheet.height <= below.y + 1 && sheet.height > 60);
  });
  await panel().getByRole('button', { name: 'Hero' }).click();
  assert.ok((await boxOf('.ember-panel')).height < 50);
  await panel().getByRole('button', { name: 'Hero' }).click();
  await tavern.page.setViewportSize({ width: 1280, height: 900 });
  assert.equal(starts(), 1);
});

test('a panel has the latest values when its chat is opened again, and after a deletion', async () => {
  // With leave to read all variables, its frame already has those that a deletion makes the latest.
  const source = `<output></output><script>const out = document.querySelector('output');
getVariables({ type: 'chat' });
ember.variables.watch(({ hp }) => out.append(hp + ' '));</script>`;
  const ember = { panel: { source }, variables: { hp: 10 } };
  const home = await tavern.openChat(['Hello.'], { character: { extensions: { ember } } });
  await tavern.page.locator('.ember-cards').getByRole('button', { name: 'Allow', exact: true }).click();
  await expectText(inPanel().locator('output'), '10');
  tavern.model.reply('Ouch. <JSONPatch>[{"op":"delta","path":"/hp","value":-3}]</JSONPatch>', { chunkSize: 50 });
  await tavern.send('Fight.');
  await expectText(inPanel().locator('output'), '10 7');
  await tavern.openChat(['Elsewhere.']);
  await tavern.switchTo(home);
  await expectText(inPanel().locator('output'), '7');
  await tavern.command('/del 1');
  await expectText(inPanel().locator('output'), '7 10');
});

test('a pinned status bar follows the newest message, and can be put back', async () => {
  const bar = (hp) =>
    fence(
      'html',
      `<style>p { margin: 0; color: red }</style><p>HP <b>${hp}</b></p><script>document.title = 'Bar';</script>`,
    );
  await tavern.openChat([bar(9)]);
  await pressInBar(tavern.block(), 'Pin to the panel');
  await expectText(inPanel().locator('b'), '9');
  tavern.model.reply(bar(4), { chunkSize: 500 });
  await tavern.send('On.');
  await expectText(inPanel().locator('b'), '4');
  await expectText(tavern.app(0).locator('b'), '9');
  await tavern.block(1).getByRole('button', { name: 'Unpin' }).click();
  await expectText(tavern.app(1).locator('b'), '4');
  assert.equal(await panel().locator('iframe').count(), 0);
});

test('finished blocks show while the reply streams, and nothing starts twice', async () => {
  await tavern.openChat(['Hello.']);
  const app = fence('js', `console.log('started'); root.textContent = 'Dice';`);
  const text = `<div><style>p { color: red }</style>First</div>\n\nThen\n\n${app}\n\n<div><style>p { color: red }</style><p>Second</p><p>Third</p></div>\n\nEnd.`;
  const stream = tavern.model.reply(text, { holdAt: 'Second</p>', chunkSize: 8 });
  await tavern.send('Go.', { wait: false });
  await stream.held;
  await expectText(tavern.app().locator('body'), 'Dice');
  const bubbles = await Promise.all(
    ['First', 'Sec'].map((words) => tavern.message(2).getByText(words).elementHandle()),
  );
  stream.release();
  await tavern.message(2).getByText('End.').waitFor();
  await tavern.idle();
  await tavern.block(2).getByText('Third').waitFor();
  for (const bubble of bubbles) assert.ok(await bubble.evaluate((element) => element.isConnected));
  assert.equal(starts(), 1);
});

test('text stays where it is while an app above it grows, without scroll anchoring', async () => {
  const prose = 'A line.\n\n'.repeat(40);
  await tavern.openChat([prose, fence('js', `root.textContent = 'Above';`), `Here.\n\n${prose}`]);
  await tavern.page.locator('#chat').evaluate((chat) => (chat.style.overflowAnchor = 'none'));
  const line = tavern.message(2).getByText('Here.');
  await line.evaluate((element) => element.scrollIntoView());
  const frame = await tavern.appFrame();
  const { y } = await line.boundingBox();
  await frame.evaluate(() => (document.body.style.height = '500px'));
  await eventually(async () => assert.equal((await tavern.block().boundingBox()).height, 500));
  assert.ok(Math.abs((await line.boundingBox()).y - y) <= 1);
  await tavern.page.locator('#chat').evaluate((chat) => (chat.style.overflowAnchor = ''));
});

test('text stays where it is when an app that the reader scrolls back to finds its height in view', async () => {
  const prose = 'A line.\n\n'.repeat(60);
  await tavern.openChat([
    prose,
    fence('js', `root.style.height = '300px'; root.textContent = 'Above';`),
    `Here.\n\n${prose}`,
  ]);
  const line = tavern.message(2).getByText('Here.');
  const y = await line.evaluate((element) => {
    const chat = document.querySelector('#chat');
    chat.scrollTop += element.getBoundingClientRect().top - chat.getBoundingClientRect().top - 300;
    return element.getBoundingClientRect().top;
  });
  await eventually(async () => assert.equal((await tavern.block().boundingBox()).height, 300));
  assert.ok(Math.abs((await line.boundingBox()).y - y) <= 1);
});

test("an author's buttons keep their look, and no arrow key swipes a game away", async () => {
  const game = `<style>.mine { background: white }</style><button class="mine">Mine</button><button>Plain</button>
<script>addEventListener('keydown', ({ key }) => key === 'ArrowLeft');</script>`;
  await tavern.openChat([{ user: 'Play.' }, { swipes: ['Another.', fence('html', game)], swipe_id: 1 }]);
  const radius = (name) =>
    tavern
      .app()
      .getByRole('button', { name })
      .evaluate((button) => getComputedStyle(button).borderRadius);
  assert.deepEqual([await radius('Mine'), await radius('Plain')], ['0px', '8px']);
  for (const key of ['ArrowLeft', 'ArrowLeft', 'ArrowUp']) await tavern.page.keyboard.press(key);
  await tavern.block().locator('.urgent').waitFor();
  assert.equal((await tavern.messages())[1].swipe_id, 1);
  assert.equal(await tavern.page.locator('.edit_textarea').count(), 0);
  await tavern.app().getByRole('button', { name: 'Plain' }).click();
  await tavern.block().getByRole('status').waitFor({ state: 'detached' });
});
