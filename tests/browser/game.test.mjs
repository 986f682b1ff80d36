// A game that is played in one message: its moves, its saves, and what it leaves alone.

import assert from 'node:assert/strict';
import { test } from '#test';

import { buttons, output, press, pressInPopup } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();

const LONG = 'A line of the story.\n\n'.repeat(50).trim();
const texts = async () => (await tavern.messages()).map(({ mes }) => mes);
const scrolled = () => tavern.page.evaluate(() => document.querySelector('#chat').scrollTop);
const fullScreens = () => tavern.page.locator('.app:popover-open').count();
const expectTexts = (from, wanted) => eventually(async () => assert.deepEqual((await texts()).slice(from), wanted));

test("a game's moves leave its full screen and the chat as they are, and Stop ends its request", async () => {
  const game = buttons({
    Fill: `document.documentElement.requestFullscreen()`,
    Ask: `{ await createChatMessages([{ role: 'user', message: 'North' }], { refresh: 'none' });
      await createChatMessages([{ role: 'assistant', message: await generate({ user_input: 'North' }) }]);
      return getLastMessageId(); }`,
    Send: `triggerSlash('/send East | /trigger await=true').then(getLastMessageId)`,
    Rewrite: `setChatMessages([{ message_id: 0, message: getChatMessages(0)[0].message + '\\n\\nLater.' }])`,
  });
  await tavern.openChat([fence('js', game)]);
  tavern.model.reply(LONG, { chunkSize: 400 });
  await tavern.allow();
  await press(tavern, 'Ask');
  await expectText(output(tavern), '2');
  await press(tavern, 'Fill');
  tavern.model.reply(LONG, { chunkSize: 400 });
  await press(tavern, 'Send');
  await expectText(output(tavern), '4');
  assert.deepEqual([await fullScreens(), await scrolled()], [1, 0]);

  await press(tavern, 'Rewrite');
  await expectText(tavern.message(0), /Later\./);
  await eventually(async () => assert.equal(await fullScreens(), 1));
  await tavern.page.keyboard.press('Escape');

  const reply = tavern.model.reply('Never.', { holdAt: 0 });
  await press(tavern, 'Ask');
  await reply.held;
  await tavern.page.locator('#mes_stop').click();
  await expectText(output(tavern), /was stopped/);
  await tavern.page.locator('#mes_stop').waitFor({ state: 'hidden' });
});

test('a game continues, swipes and regenerates, keeps variables, and loads a save', async (t) => {
  // Toasts would lie over the buttons, and Playwright does not look for what covers a frame.
  const style = await tavern.page.addStyleTag({ content: '#toast-container { display: none }' });
  t.after(() => style.evaluate((element) => element.remove()));
  const game = buttons({
    Choose: `triggerSlash('/buttons labels=["Go left", "Go right"] Where? | /setvar key=way | /sys You {{pipe}}. | /hide 1 | /getvar way')`,
    Reply: `SillyTavern.generate('normal')`,
    More: `triggerSlash('/continue await=true')`,
    Swipe: `SillyTavern.getContext().swipe.right()`,
    Again: `triggerSlash('/regenerate await=true')`,
    Write: `setChatMessage('Aside', -1, { swipe_id: 1, refresh: 'none' })`,
    Save: `triggerSlash('/checkpoint-create mesId=1 Gate')`,
    Load: `triggerSlash('/branch-create 2')`,
    Back: `triggerSlash('/checkpoint-exit')`,
    Trim: `triggerSlash('/del 2 | /addvar key=way ! | /sendas name=Bo {' + '{getvar::way}}')`,
    Swap: `{ SillyTavern.chat.splice(2, 1, { name: 'Cy', mes: 'Swapped' }); await SillyTavern.saveChat(); return 'saved'; }`,
    Go: `triggerSlash('/checkpoint-go 1')`,
  });
  const main = await tavern.openChat([fence('js', game), 'A gate.']);
  await tavern.allow();
  await tavern.page.locator('#send_textarea').fill('My draft');
  await press(tavern, 'Choose');
  await pressInPopup(tavern, 'Go right');
  await expectText(output(tavern), '"Go right"');
  for (const [button, reply, wanted] of [
    ['Reply', 'One', 'One'],
    ['More', 'more', 'One more'],
    ['Swipe', 'Two', 'Two'],
    ['Again', 'Three', 'Three'],
  ]) {
    tavern.model.reply(reply);
    await press(tavern, button);
    await expectTexts(2, ['You Go right.', wanted]);
    await tavern.page.waitForFunction(() => SillyTavern.getContext().swipe.state() === 'none');
    await tavern.idle();
  }
  await press(tavern, 'Write');
  await eventually(() => {
    const { messages, metadata } = tavern.readChat();
    assert.deepEqual([messages[1].is_system, messages[3].mes, messages[3].swipes], [true, 'Three', ['Three', 'Aside']]);
    assert.match(JSON.stringify(metadata.emberUndo), /One more/);
  });
  assert.equal(await tavern.page.locator('#send_textarea').inputValue(), 'My draft');

  await press(tavern, 'Save');
  await expectText(output(tavern), /^"Gate - /);
  const checkpoint = JSON.parse(await output(tavern).textContent());
  assert.equal(tavern.readChat({ ...main, chat: checkpoint }).messages.length, 2);
  await press(tavern, 'Load');
  await expectTexts(1, ['A gate.', 'You Go right.']);
  assert.equal(await tavern.command('/getvar way'), 'Go right');
  assert.equal(tavern.readChat(main).messages.length, 4);
  await tavern.allow();
  await press(tavern, 'Back');
  await expectTexts(3, ['Three']);
  await press(tavern, 'Trim');
  await expectTexts(2, ['Go right!']);
  await expectText(output(tavern), '""');
  await press(tavern, 'Swap');
  await expectTexts(2, ['Swapped']);
  await expectText(output(tavern), '"saved"');
  await press(tavern, 'Go');
  await tavern.page.waitForFunction((name) => SillyTavern.getContext().getCurrentChatId() === name, checkpoint);
});

test('a form picks a greeting through the chat, goes on running, and can take itself away', async () => {
  const form = buttons({
    Pick: `{ const [first] = SillyTavern.chat;
      Object.assign(first, { swipe_id: 1, mes: first.swipes[1] });
      await SillyTavern.saveChat();
      return 'picked'; }`,
    Begin: `triggerSlash('/send I am Ash | /cut 0 | /trigger')`,
  });
  await tavern.openChat([], { character: { greeting: fence('js', form), alternateGreetings: ['The gate opens.'] } });
  await press(tavern, 'Pick');
  await tavern.allow();
  await expectText(output(tavern), '"picked"');
  await eventually(() => assert.equal(tavern.readChat().messages[0].mes, 'The gate opens.'));
  await press(tavern, 'Begin');
  await expectTexts(0, ['I am Ash', 'The story goes on.']);
  assert.doesNotMatch(JSON.stringify(tavern.model.lastPrompt), /The gate opens/);
});

test('an app that nobody has clicked scrolls its own log, and not the chat', async () => {
  const log = `<div id="log" style="height:60px;overflow:auto"><p style="height:400px;margin:0"></p><p id="end">End</p></div>
<script>setInterval(() => { end.scrollIntoView(); console.log('log at ' + (log.scrollTop > 300)); }, 100)</script>`;
  await tavern.openChat([
    LONG,
    fence('html', log),
    'A line.\n\n'.repeat(8),
    `<div><img src="https://example.com/a.png"><style>p{}</style></div>`,
  ]);
  const reports = () => tavern.logs.filter((line) => line === 'log at true').length;
  await eventually(() => assert.ok(reports() > 0));
  await tavern.page.evaluate(() => (document.querySelector('#chat').scrollTop = 200));
  const before = reports();
  await eventually(() => assert.ok(reports() > before + 2));
  assert.equal(await scrolled(), 200);
  await expectText(tavern.block(-1).locator('.note'), /SillyTavern forbids them/);
});

test('a button that catches a missing function says so, and a feature test does not', async () => {
  const page = `<button onclick="try { SillyTavern.openGroupChat('a') } catch {}">Dead</button>
<button onclick="this.textContent = SillyTavern.openGroupChat ? 'Has' : 'Lacks'">Probe</button>`;
  await tavern.openChat([fence('html', page), fence('html', page)]);
  await press(tavern, 'Probe', 0);
  await press(tavern, 'Dead', 1);
  await expectText(tavern.block(1).locator('.note'), /did not work: SillyTavern.openGroupChat is not available/);
  assert.equal(await tavern.page.locator('#chat').locator('.note, .fault').count(), 1);
});

test('in a group, Retry asks only the member who failed', async () => {
  await tavern.openGroup([fence('js', buttons({ Go: `ember.submit({ text: 'North', generate: true })` }))]);
  tavern.model.reply('Ash answers.');
  tavern.model.reply('', { status: 500 });
  tavern.model.reply('Birch answers.');
  await press(tavern, 'Go');
  await tavern.allow();
  await tavern.block().getByRole('button', { name: 'Retry the reply' }).click();
  await expectTexts(1, ['North', 'Ash answers.', 'Birch answers.']);
  await tavern.idle();
  assert.deepEqual([(await tavern.messages())[3].name, tavern.model.requests.length], ['Birch', 3]);
});
