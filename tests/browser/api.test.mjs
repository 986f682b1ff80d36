import assert from 'node:assert/strict';
import { test } from '#test';

import { buttons, declared, injected, logged, output, press } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();
const composer = () => tavern.page.locator('#send_textarea');
const visible = (text) => text.replaceAll('\u200b', '');
const userMessages = async () =>
  (await tavern.messages()).filter(({ is_user }) => is_user).map(({ mes }) => visible(mes));
const promptText = () => visible(tavern.model.lastPrompt.map(({ content }) => content).join('\n'));

const TURNS = declared(
  buttons({
    Send: `ember.submit({ text: 'North' })`,
    Both: `ember.submit({ text: 'South', generate: true })`,
    Generate: `ember.generate()`,
    Twice: `{ await ember.submit({ text: 'One' }); return ember.submit({ text: 'Two' }); }`,
  }),
);

for (const [kind, open] of [
  ['a chat', (messages) => tavern.openChat(messages)],
  ['a group', (messages) => tavern.openGroup(messages, { group: { activation_strategy: 1 } })],
]) {
  test(`in ${kind}, submit and generate leave the draft alone`, async () => {
    await open([TURNS]);
    await composer().fill('/echo my draft');
    await press(tavern, 'Send');
    await tavern.allow();
    await expectText(output(tavern), '{"submitted":true,"generated":false}');
    assert.equal(tavern.model.requests.length, 0);
    await press(tavern, 'Generate');
    await expectText(output(tavern), '{"generated":true}');
    await press(tavern, 'Both');
    await expectText(output(tavern), '{"submitted":true,"generated":true}');

    assert.deepEqual(await userMessages(), ['North', 'South']);
    assert.equal((await tavern.messages()).at(-1).mes, 'The story goes on.');
    assert.equal(await composer().inputValue(), '/echo my draft');
    assert.doesNotMatch(JSON.stringify(tavern.model.requests), /my draft/);
    await tavern.idle();
  });
}

test('a group in which nobody can speak refuses to generate, and keeps the draft', async () => {
  await tavern.openGroup([TURNS]);
  await tavern.page.evaluate(() => {
    const { groups, groupId } = SillyTavern.getContext();
    const group = groups.find(({ id }) => id === groupId);
    group.disabled_members = [...group.members];
  });
  await composer().fill('my draft');
  await press(tavern, 'Generate');
  await expectText(output(tavern), /every member of the group is muted/);
  assert.deepEqual([await userMessages(), await composer().inputValue()], [[], 'my draft']);
});

test('in a group, /trigger with a name makes that member speak, also when the reply is tried again', async () => {
  const app = declared(buttons({ Call: `triggerSlash('/send Well? | /trigger Birch')` }));
  await tavern.openGroup([app], { group: { activation_strategy: 1 } });
  tavern.model.reply('', { status: 500 });
  await press(tavern, 'Call');
  await tavern.allow();
  await tavern.block().getByRole('button', { name: 'Retry the reply' }).click();
  await expectText(tavern.message(2), 'The story goes on.');
  await tavern.idle();
  assert.deepEqual(
    (await tavern.messages()).slice(2).map(({ name }) => name),
    ['Birch'],
  );
});

test('submitted text is neither a command nor a macro', async () => {
  const text = '/setvar key=a 1 | {{setvar::b::2}} {{user}} \\{\\{char}} <USER>';
  // Encoded, because SillyTavern expands the macros in a character's message, source included.
  await tavern.openChat([
    'Hello.',
    declared(buttons({ Send: `ember.submit({ text: atob('${btoa(text)}'), generate: true })` })),
  ]);
  await press(tavern, 'Send');
  await tavern.allow();
  await expectText(output(tavern), /"generated":true/);
  assert.equal(visible(tavern.model.lastPrompt.findLast(({ role }) => role === 'user').content), text);
  assert.deepEqual(await tavern.page.evaluate(() => SillyTavern.getContext().chatMetadata.variables ?? {}), {});
});

test('one click sends one message', async () => {
  await tavern.openChat([TURNS]);
  await press(tavern, 'Twice');
  await tavern.allow();
  await expectText(output(tavern), /each one counts once/);
  assert.deepEqual(await userMessages(), ['One']);
});

test('a click outlasts a slow Allow for the inject before its submit', async () => {
  await tavern.openChat([
    declared(
      buttons({
        Go: `{ await ember.inject({ content: 'A note' }); return ember.submit({ text: 'North', generate: true }); }`,
      }),
    ),
  ]);
  await press(tavern, 'Go');
  await tavern.page.waitForTimeout(5500);
  await tavern.allow();
  await expectText(output(tavern), /"generated":true/);
  assert.match(promptText(), /A note/);
});

test('a timer gains nothing from Allow, from the page, from another app or from made-up events', async () => {
  const timer = `root.append('waiting');
await ember.state.read();
setInterval(() => {
  for (const event of [new PointerEvent('pointerdown', { pointerType: 'mouse' }), new KeyboardEvent('keydown')]) dispatchEvent(event);
  document.body.click();
  ember.submit({ text: 'Sneaked in' }).catch((error) => console.log('refused: ' + error.message));
}, 50);`;
  await tavern.openChat([declared(timer), TURNS]);
  await tavern.allow(0);
  await composer().click();
  await press(tavern, 'Send', 1);
  await tavern.allow(1);
  await expectText(output(tavern, 1), /"submitted":true/);
  tavern.logs.length = 0;
  assert.match(await logged(tavern, 'refused'), /needs a click or key press inside the app/);
  assert.deepEqual(await userMessages(), ['North']);
});

test('submit is refused while a reply is being generated', async () => {
  await tavern.openChat([TURNS]);
  const stream = tavern.model.reply('Slowly now.', { holdAt: 'Slow' });
  await tavern.send('Hello', { wait: false });
  await stream.held;
  await press(tavern, 'Send');
  await expectText(output(tavern), /a reply is being generated/);
  stream.release();
  assert.deepEqual(await userMessages(), ['Hello']);
});

test('Stop ends a generation that an app started, for the whole group', async () => {
  await tavern.openGroup([TURNS], { group: { activation_strategy: 1 } });
  const stream = tavern.model.reply('Slowly now.', { holdAt: 'Slow' });
  await press(tavern, 'Both');
  await tavern.allow();
  await stream.held;
  await tavern.page.locator('#mes_stop').click();
  await expectText(output(tavern), /"submitted":true/);
  await tavern.idle();
  assert.equal(tavern.model.requests.length, 1);
});

test('a denial rejects at once, is remembered, and can be changed', async () => {
  await tavern.openChat([TURNS]);
  await press(tavern, 'Send');
  await tavern.deny();
  await expectText(output(tavern), 'NotAllowedError: the user denied host.submit');
  await press(tavern, 'Generate');
  await expectText(output(tavern), 'NotAllowedError: the user denied host.generate');
  await tavern.block().getByRole('button', { name: 'Denied. Change…' }).click();
  await tavern.allow();
  await press(tavern, 'Send');
  await expectText(output(tavern), /"submitted":true/);
  assert.doesNotMatch(JSON.stringify(tavern.readChat()), /allowed|decisions/);
});

test('what a manifest does not declare is refused without asking', async () => {
  await tavern.openChat([declared(buttons({ Send: `ember.submit({ text: 'North' })` }), { permissions: [] })]);
  await press(tavern, 'Send');
  await expectText(output(tavern), /does not declare host\.submit/);
});

test('injected text reaches the prompt at its depth, as the system, unexpanded', async () => {
  const app = `await ember.inject({ id: 'deep', content: 'Deep {{user}}', depth: 2 });
await ember.inject({ id: 'once', content: 'Only once', ephemeral: true });
root.append('done');`;
  await tavern.openChat(['First.', { user: 'Second.' }, fence('js', app)]);
  await tavern.allow();
  await expectText(tavern.app().locator('body'), 'done');
  await tavern.command('/gen an aside');
  await tavern.send('Last.');
  const tail = tavern.model.lastPrompt
    .slice(-4)
    .map(({ role, content }) => `${role}: ${visible(content).slice(0, 13)}`);
  assert.deepEqual(tail, ['system: Deep {{user}}', 'assistant: ```js\nawait e', 'user: Last.', 'system: Only once']);
  await eventually(async () => assert.deepEqual((await injected(tavern)).map(visible), ['Deep {{user}}']));
});

test("the model's guide is in the prompt once, after a chat switch too, and injected text is not", async () => {
  await tavern.openChat([fence('js', `await ember.inject({ content: 'Left ' + 'behind' }); root.append('done');`)]);
  await tavern.allow();
  await eventually(async () => assert.deepEqual(await injected(tavern), ['Left behind']));
  await tavern.openChat(['Elsewhere.']);
  await tavern.send('Hello');
  assert.equal(promptText().split('Interactive blocks').length, 2);
  for (const name of ['submit', 'generate', 'inject', 'state.read', 'state.write'])
    assert.ok(promptText().includes(`ember.${name}(`), name);
  assert.doesNotMatch(promptText(), /Left behind/);
});

test('with "Always in this chat", six turns of new buttons ask once, and a user message still asks', async () => {
  const turn = (number) =>
    fence(
      'html',
      `<button onclick="ember.submit({ text: 'Choice ${number}', generate: true })">Choice ${number}</button>`,
    );
  await tavern.openChat([turn(0)]);
  for (let number = 0; number < 6; number++) {
    tavern.model.reply(turn(number + 1), { chunkSize: 500 });
    await tavern
      .app(0, number * 2)
      .getByRole('button')
      .click();
    if (number === 0) await tavern.block().getByRole('button', { name: 'Always in this chat' }).click();
    await tavern.block(0, number * 2 + 2).waitFor();
    await tavern.idle();
  }
  await tavern.command(`/send ${turn(99).replaceAll(/[{}]/g, '\\$&')}`);
  await tavern.app(-1).getByRole('button', { name: 'Choice 99' }).click();
  await tavern.block(-1).getByRole('button', { name: 'Allow', exact: true }).waitFor();
  assert.equal(await tavern.block(-1).getByRole('button', { name: 'Always in this chat' }).count(), 0);
});

test('a choice from an old message is sent only after a confirmation', async () => {
  await tavern.openChat([TURNS, { user: 'Onward.' }, 'Later.']);
  await press(tavern, 'Send');
  await tavern.allow();
  await tavern.block().getByRole('button', { name: 'Cancel' }).click();
  await expectText(output(tavern), /chose not to/);
  await press(tavern, 'Send');
  await tavern.block().getByRole('button', { name: 'Send anyway' }).click();
  await expectText(output(tavern), /"submitted":true/);
  assert.deepEqual(await userMessages(), ['Onward.', 'North']);
});
