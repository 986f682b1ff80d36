import assert from 'node:assert/strict';
import { test } from '#test';

import { buttons, declared, expectFrames, injected, output, press } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();

const speaking = (word) => fence('js', `await ember.inject({ content: '${word}' });\nroot.append('${word}');`);
const drawing = (word) => fence('js', `root.append('${word}');`);
const control = (id, name) => tavern.page.locator(`.mes[mesid="${id}"] ${name}`).first();
const always = () => tavern.block(-1).getByRole('button', { name: 'Always in this chat' }).click();

/** Exactly these apps run, each once, and exactly their text is in the prompt. */
async function expectApps(words, inPrompt = words) {
  await eventually(async () => assert.deepEqual((await injected(tavern)).sort(), inPrompt.toSorted()));
  for (const [index, word] of words.entries()) await expectText(tavern.app(index).locator('body'), word);
  await expectFrames(tavern, words.length);
}

test('an edit, a cancelled edit, hiding, moving and deleting leave one frame for each app', async () => {
  await tavern.openChat([speaking('ash'), speaking('birch')]);
  await always();
  await expectApps(['ash', 'birch']);

  await control(0, '.mes_edit').click();
  await expectApps(['birch']);
  await control(0, '.mes_edit_cancel').click();
  await expectApps(['ash', 'birch']);

  await control(0, '.mes_edit').click();
  await tavern.page.locator('#curEditTextarea').fill(speaking('cedar'));
  await control(0, '.mes_edit_down').click();
  await control(1, '.mes_edit_done').click();
  await expectApps(['birch', 'cedar']);

  await tavern.command('/hide 0');
  await expectApps(['birch', 'cedar'], ['cedar']);
  await tavern.command('/unhide 0');
  await expectApps(['birch', 'cedar']);
  await tavern.command('/cut 0');
  await expectApps(['cedar']);
});

test('a swipe, a regeneration and a continuation replace the app and its prompt text', async () => {
  await tavern.openChat([{ user: 'Hello.' }, speaking('ash')]);
  await always();
  await expectApps(['ash']);
  const systemText = () =>
    tavern.model.lastPrompt.filter(({ role }) => role === 'system').map(({ content }) => content);

  tavern.model.reply(speaking('birch'));
  await control(1, '.swipe_right').click();
  await expectApps(['birch']);
  assert.ok(!systemText().includes('ash'));
  await tavern.idle();
  await control(1, '.swipe_left').click();
  await expectApps(['ash']);

  tavern.model.reply(speaking('cedar'));
  await tavern.command('/regenerate');
  await expectApps(['cedar']);
  assert.ok(!systemText().includes('ash'));
  await tavern.idle();

  tavern.model.reply(`\n\n${speaking('damson')}`);
  await tavern.command('/continue await=true');
  await expectApps(['cedar', 'damson']);
});

test('switching, branching and reloading leave one frame for each app, and add no listener', async () => {
  const other = await tavern.openChat([drawing('elsewhere')]);
  const home = await tavern.openChat([speaking('ash')]);
  await tavern.allow();
  await tavern.page.evaluate(() => {
    globalThis.added = [];
    const { eventSource } = SillyTavern.getContext();
    for (const [target, method] of [
      [eventSource, 'on'],
      [window, 'addEventListener'],
      [document, 'addEventListener'],
    ]) {
      const add = target[method];
      target[method] = (type, ...rest) => {
        if (new Error().stack.includes('ember-extension')) globalThis.added.push(type);
        return add.call(target, type, ...rest);
      };
    }
  });
  for (let round = 0; round < 3; round++) {
    await tavern.switchTo(other);
    await expectApps(['elsewhere'], []);
    await tavern.switchTo(home);
    await expectApps(['ash']);
  }
  await tavern.page.evaluate(() => SillyTavern.getContext().reloadCurrentChat());
  await expectApps(['ash']);
  assert.deepEqual(await tavern.page.evaluate(() => globalThis.added), []);
  await tavern.reload();
  await expectApps(['ash']);
  await tavern.command('/branch-create 0');
  await tavern.allow();
  await expectApps(['ash']);
});

test('a script that Stop cut off never runs, and the block before it does', async () => {
  await tavern.openChat(['Hello.']);
  const stream = tavern.model.reply(
    `${drawing('whole')}\n\n${fence('js', `root.append('half');\nroot.append('rest');`)}`,
    { holdAt: `'half');` },
  );
  await tavern.send('Go', { wait: false });
  await stream.held;
  await tavern.message(2).getByText('Being written…').waitFor();
  await tavern.page.locator('#mes_stop').click();
  await tavern.block(1).getByText('cut off before its end').waitFor();
  await expectApps(['whole'], []);
});

test('after a stream error the fence that the host made up runs nothing, after a reload either', async () => {
  await tavern.openChat(['Hello.']);
  tavern.model.reply(fence('js', `root.append('half');\nroot.append('rest');\nroot.append('more');`), {
    failAt: `'rest');`,
    delay: 50,
  });
  await tavern.send('Go');
  await tavern.block().getByText('cut off before its end').waitFor();
  assert.match(
    (await tavern.messages()).at(-1).mes,
    /\n```$/,
    'the host no longer closes the fence; this test shows nothing',
  );
  await tavern.send('Again');
  await tavern.reload();
  await tavern.block().getByText('cut off before its end').waitFor();
  await expectFrames(tavern, 0);
});

test('an app streams in with the fade-in setting too', async () => {
  await tavern.openChat(['Hello.']);
  await tavern.page.evaluate(() => (SillyTavern.getContext().powerUserSettings.stream_fade_in = true));
  tavern.model.reply(`Before.\n\n${drawing('ash')}\n\nAfter.`);
  await tavern.send('Go');
  await expectApps(['ash'], []);
  tavern.model.reply(' And on.');
  await tavern.command('/continue await=true');
  await expectApps(['ash'], []);
  await expectText(tavern.message(2), /Before\.\s+After\. And on\./);
  await tavern.page.evaluate(() => (SillyTavern.getContext().powerUserSettings.stream_fade_in = false));
});

test('"Show more messages" and scrolling run the apps in view, and the chat opens at its end', async () => {
  await tavern.openChat(Array.from({ length: 130 }, (_, index) => drawing(`app ${index}`)));
  await expectText(tavern.app(0, 129).locator('body'), 'app 129');
  await eventually(async () =>
    assert.ok(
      await tavern.page.locator('#chat').evaluate((chat) => chat.scrollHeight - chat.scrollTop - chat.clientHeight < 2),
    ),
  );
  await tavern.page.locator('#show_more_messages').click();
  await tavern.message(0).scrollIntoViewIfNeeded();
  await expectText(tavern.app(0, 0).locator('body'), 'app 0');
  await eventually(async () => assert.equal(await tavern.block(0, 100).locator('iframe').count(), 0));
  assert.ok(tavern.page.mainFrame().childFrames().length < 40);
});

test('a call from a revision that has changed without any event is refused', async () => {
  await tavern.openChat([
    'Hello.',
    declared(buttons({ Send: `ember.submit({ text: 'North' })`, Read: 'ember.state.read()' })),
  ]);
  await press(tavern, 'Read');
  await tavern.allow();
  await expectText(output(tavern), /"value":null/);
  await tavern.page.waitForTimeout(1500);
  await tavern.page.evaluate((text) => (SillyTavern.getContext().chat[1].mes = text), drawing('new'));
  await press(tavern, 'Send');
  await expectApps(['new'], []);
  assert.equal((await tavern.messages()).length, 2);
});

test('apps survive another extension drawing their message again, a translation and "Show tags"', async () => {
  await tavern.openChat([{ mes: 'Original.', extra: { display_text: `Traduit.\n\n${speaking('frêne')}` } }]);
  await tavern.allow();
  await expectApps(['frêne']);
  await tavern.page.evaluate(() => {
    const text = document.querySelector('.last_mes .mes_text');
    text.innerHTML = `${text.innerHTML}<p>Added.</p>`;
  });
  await expectApps(['frêne']);
  await tavern.page.evaluate(() => {
    const { chat, updateMessageBlock, powerUserSettings } = SillyTavern.getContext();
    powerUserSettings.encode_tags = true;
    updateMessageBlock(0, chat[0]);
    powerUserSettings.encode_tags = false;
  });
  await expectApps(['frêne']);
});

test('the runtime recovers from a trap', async () => {
  await tavern.openChat([speaking('ash')]);
  await tavern.allow();
  await expectApps(['ash']);
  const frame = await tavern.block().locator('iframe').elementHandle();
  // Text goes into the binding through this, so the fault arrives as a trap would.
  await tavern.page.evaluate(() => {
    const { charCodeAt } = String.prototype;
    String.prototype.charCodeAt = function (index) {
      if (!this.startsWith('{"kind":"page"')) return charCodeAt.call(this, index);
      String.prototype.charCodeAt = charCodeAt;
      throw new WebAssembly.RuntimeError('unreachable');
    };
    return SillyTavern.getContext().eventSource.emit('message_updated', 0);
  });
  await eventually(async () => assert.equal(await frame.evaluate((element) => element.isConnected), false));
  await expectApps(['ash']);
});
