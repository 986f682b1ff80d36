// `confirm` and `prompt` wait for the reader, and give an app no other hold on the page.

import assert from 'node:assert/strict';
import { afterEach, test } from '#test';
import { setTimeout as sleep } from 'node:timers/promises';

import { buttons, logged, output, press, pressInNotice } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();
afterEach(() => tavern.page.removeAllListeners('dialog'));

const ASKS = 'An app in this chat asks:\n\n';

/** Answers each dialog with what `answer` gives for its text: true, false or a text. Gives the list of those texts. */
function answerDialogs(answer) {
  const asked = [];
  tavern.page.on('dialog', async (dialog) => {
    asked.push(dialog.message());
    const given = await answer(dialog.message());
    await (given === false ? dialog.dismiss() : dialog.accept(given === true ? undefined : given));
  });
  return asked;
}

const PAY = `function pay() {
  let gold = 100, lives = 3;
  gold -= 10; if (confirm('Pay?')) gold -= 5; else lives--;
  return [gold, lives];
}\n`;

test('confirm and prompt wait and give the answer, after a click or from a timer', async () => {
  const answers = [true, false, true, 'Moss', false];
  const asked = answerDialogs(() => answers.shift());
  const actions = {
    Pay: 'pay()',
    Later: 'new Promise((done) => setTimeout(() => done(pay()), 1600))',
    Name: `[prompt('Name?', 'Rex')]`,
  };
  await tavern.openChat(fence('js', PAY + buttons(actions)));
  for (const [label, result] of [
    ['Pay', '[85,3]'],
    ['Pay', '[90,2]'],
    ['Later', '[85,3]'],
    ['Name', '["Moss"]'],
    ['Name', '[null]'],
  ]) {
    await press(tavern, label);
    await expectText(output(tavern), result);
  }
  assert.deepEqual(
    asked,
    ['Pay?', 'Pay?', 'Pay?', 'Name?', 'Name?'].map((question) => ASKS + question),
  );
});

test('an untouched app asks only when it is on screen and has started', async () => {
  const asked = answerDialogs(() => true);
  const asking = (name) =>
    fence(
      'js',
      `root.append('${name}');
console.log('${name} at start ' + confirm('${name} at start'));
onload = () => setTimeout(() => console.log('${name} later ' + confirm('${name} later')), 2000);`,
    );
  // The first is near enough to run, and just above the screen.
  const spacer = fence('js', `root.style.height = '830px'; root.append('spacer');`);
  await tavern.openChat([[asking('above'), spacer, asking('shown')].join('\n\n')]);
  await tavern.block(0).scrollIntoViewIfNeeded();
  await logged(tavern, 'above at start false');
  await eventually(async () => {
    await tavern.block(2).evaluate((block) => block.scrollIntoView({ block: 'end' }));
    assert.ok(await tavern.block(0).evaluate((block) => block.getBoundingClientRect().bottom < 0));
  });
  for (const line of ['shown at start false', 'shown later true', 'above later false']) await logged(tavern, line);
  assert.deepEqual(asked, [`${ASKS}shown later`]);
});

test('a question at start-up waits in the app until the reader chooses to answer it', async () => {
  const asked = answerDialogs(() => 'Wren');
  await tavern.openChat(
    fence(
      'js',
      `let name; while (!name) name = prompt('Name?'); root.append('Hello, ' + name); console.log('greeted');`,
    ),
  );
  await expectText(tavern.app().getByRole('alert').locator('span'), 'An app in this chat asks: Name?');
  assert.deepEqual(asked, []);
  await pressInNotice(tavern, 'Restart and answer');
  await logged(tavern, 'greeted');
  await expectText(tavern.app().locator('body'), 'Hello, Wren');
  assert.deepEqual(asked, [`${ASKS}Name?`]);
});

test('the reader can end an endless series of questions, whatever they answer', async () => {
  let answer;
  const asked = answerDialogs((text) => text.startsWith(ASKS) && answer);
  await tavern.openChat(fence('js', buttons({ Nag: `{ for (;;) confirm('Sure?') }` })));
  for (const [given, count] of [
    [false, 3],
    [true, 10],
  ]) {
    answer = given;
    await press(tavern, 'Nag');
    await eventually(() => assert.match(asked.at(-1) ?? '', /^Ember: .* keeps asking/));
    await expectText(output(tavern), /went on asking/);
    assert.deepEqual(asked.splice(0).slice(0, -1), Array(count).fill(`${ASKS}Sure?`));
  }
});

test('time spent on questions is not held against a loop', async () => {
  const asked = answerDialogs((text) => sleep(text.startsWith(ASKS) ? 550 : 0, true));
  await tavern.openChat(
    fence(
      'js',
      buttons({
        Quiz: `{ let score = 0; for (let i = 0; i < 12; i++) score += confirm('Yes?'); console.log('score ' + score); }`,
      }),
    ),
  );
  await press(tavern, 'Quiz');
  await logged(tavern, 'score 12');
  assert.equal(asked.length, 13);
});

test('an app that asks questions gets no alert box, no printing and no question on unload', async () => {
  const asked = answerDialogs(() => true);
  const hold = `addEventListener('beforeunload', (event) => event.preventDefault(), true); onbeforeunload = () => 'Stay';`;
  const actions = {
    Ask: `confirm('Sure?')`,
    Print: `[print(), document.execCommand('Print')]`,
    Alert: `alert('Mind the step')`,
    Hold: `{ ${hold} }`,
    Rewrite: `{ document.write(${JSON.stringify(`<p>New</p><script>${hold} console.log('rewritten')</script>`)}); document.close(); }`,
  };
  await tavern.openChat([fence('js', buttons(actions)), fence('js', buttons(actions))]);
  await press(tavern, 'Print', 0);
  await expectText(output(tavern, 0), '[null,false]');
  await eventually(() => assert.equal(tavern.logs.filter((line) => line === 'An app cannot print.').length, 2));
  await press(tavern, 'Alert', 0);
  await expectText(tavern.app(0).getByRole('alert').locator('span'), 'Mind the step');
  await press(tavern, 'Hold', 0);
  await press(tavern, 'Rewrite', 1);
  await logged(tavern, 'rewritten');
  await tavern.idle();
  await tavern.reload();
  assert.deepEqual(asked, []);
});
