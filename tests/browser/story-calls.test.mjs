// Lorebooks, side requests, injected prompts and changes to messages, in the real host.

import assert from 'node:assert/strict';
import { test } from '#test';

import { buttons, logged, output, press, pressInPopup } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { closeSettings, downloaded, openSettings } from '../support/interface.mjs';

const tavern = useTavern();
const probe = (actions) => fence('js', `console.log('probe started');\n${buttons(actions)}`);
const starts = () => tavern.logs.filter((line) => line.startsWith('probe started')).length;
const prompt = () => tavern.model.lastPrompt.map(({ role, content }) => `${role}: ${content}`).join('\n');
/** The prompt without the probe's own source. */
const prose = () => prompt().replace(/console\.log\('probe started[^]*root\.append\(out\)/, '');
const saved = async () => (await tavern.readChat()).messages.map(({ mes }) => mes.slice(0, 5));
const shown = () =>
  tavern.page.locator('#chat > .mes').evaluateAll((all) => all.map((each) => each.getAttribute('mesid')));

async function run(label, expected, { allow = false } = {}) {
  await press(tavern, label, 0);
  if (allow) await tavern.allow(0);
  await expectText(output(tavern, 0), expected);
}

async function openWithBook(name, messages) {
  const entry = { uid: 0, comment: 'Tide', key: ['tide'], keysecondary: [], content: 'The tide is out.', order: 1 };
  const book = { entries: { 0: { ...entry, position: 4, depth: 1, role: 0 } } };
  await tavern.page.evaluate(
    async ([name, book]) => {
      await SillyTavern.getContext().saveWorldInfo(name, book, true);
      await SillyTavern.getContext().updateWorldInfoList();
    },
    [name, book],
  );
  await tavern.openChat(messages, { character: { description: 'A ferryman.', extensions: { world: name } } });
  return book;
}

const storedBook = (name) =>
  tavern.page.evaluate(async (name) => {
    const request = { method: 'POST', headers: SillyTavern.getContext().getRequestHeaders() };
    return (await fetch('/api/worldinfo/get', { ...request, body: JSON.stringify({ name }) })).json();
  }, name);

test('an app changes its lorebook, the prompt follows, and the user restores it', async () => {
  const book = await openWithBook('Harbour', [
    probe({
      Write: `(await updateWorldbookWith(getCharWorldbookNames('current').primary,
        (all) => all.map((entry) => ({ ...entry, content: 'The tide is in.' })))).length`,
      Chat: `createLorebookEntries(await getOrCreateChatLorebook('Log'), [{ type: 'constant', content: 'Gulls cry.' }])
        .then(({ new_uids }) => new_uids)`,
      Trigger: `void injectPrompts([{ id: 'a', position: 'none', should_scan: true, content: 'tide trigger', filter: async () => window.on },
        { id: 'b', content: 'Once, {{user}}.', role: 'user' }], { once: true }) ?? (window.on = false, setTimeout(() => (window.on = true, console.log('on')), 200), 1)`,
    }),
    { user: 'Well.' },
    'Quite.',
  ]);
  await run('Write', '1', { allow: true });
  await run('Chat', '[0]');
  await run('Trigger', '1');
  await logged(tavern, 'on');
  await tavern.send('Hello');
  for (const part of ['The tide is in.', 'Gulls cry.', 'Once, Traveller.']) assert.ok(prose().includes(part), part);
  assert.doesNotMatch(prose(), /tide trigger/);
  await tavern.send('Again');
  assert.doesNotMatch(prose(), /The tide is|Once,/);

  const settings = await openSettings(tavern);
  await settings.getByRole('listitem').filter({ hasText: 'Harbour' }).getByRole('button', { name: 'Restore' }).click();
  await tavern.page.locator('dialog[open] .popup-button-ok').click();
  await eventually(async () => assert.deepEqual(await storedBook('Harbour'), book));
  await closeSettings(tavern);
});

test('exporting a played card warns, and Restore takes out the play and nothing of the user’s', async () => {
  await openWithBook('Wharf', [
    probe({
      Write: `updateWorldbookWith('Wharf', ([tide]) => [{ ...tide, content: tide.content + '\\nMy secret.' }, { content: 'My secret.' }]).then(() => 1)`,
    }),
  ]);
  await run('Write', '1', { allow: true });
  const played = await storedBook('Wharf');
  played.entries[0].content += '\nLow at noon.';
  await tavern.page.evaluate((book) => SillyTavern.getContext().saveWorldInfo('Wharf', book, true), played);

  const exported = async (choice) => {
    const file = await downloaded(tavern, async () => {
      await tavern.page.locator('.export_format[data-format="json"]').dispatchEvent('click');
      if (choice) await tavern.page.locator('dialog[open]').getByText(choice, { exact: true }).click();
    });
    return file.text;
  };
  assert.match(await exported('Export as it is'), /My secret/);
  for (const card of [await exported('Restore and export'), await exported()]) {
    assert.doesNotMatch(card, /My secret/);
    assert.equal(JSON.parse(card).data.character_book.entries[0].content, 'The tide is out.\nLow at noon.');
  }
  assert.doesNotMatch(JSON.stringify(await storedBook('Wharf')), /My secret/);
  assert.deepEqual(await storedBook('Wharf (played)'), played);
});

test('Undo finds its swipe after the user has swiped on', async () => {
  const rewrite = `setChatMessages([{ message_id: 2, message: 'By the app' }]).then(() => 1)`;
  await tavern.openChat([probe({ Rewrite: rewrite }), { user: 'Go' }, 'The original']);
  await run('Rewrite', '1', { allow: true });
  tavern.model.reply('Another');
  await tavern.page.locator('#chat .last_mes .swipe_right').click();
  await expectText(tavern.message(2), 'Another');
  await tavern.idle();
  const settings = await openSettings(tavern);
  await settings.getByRole('listitem').filter({ hasText: 'changed message #2' }).getByRole('button').click();
  await eventually(() => {
    const { mes, swipes } = tavern.readChat().messages[2];
    assert.deepEqual([mes, swipes], ['Another', ['The original', 'Another']]);
  });
  await closeSettings(tavern);
});

test('a side request has the story, streams, stops, and adds no message', async () => {
  await openWithBook('Quay', [
    { user: 'How is the tide?' },
    probe({
      Story: `{ let seen; eventOn(iframe_events.STREAM_TOKEN_RECEIVED_FULLY, (text) => console.log('piece', (seen = text)));
        return [await generate({ user_input: 'Tell {{user}} the tide.', should_stream: true }), seen]; }`,
      Raw: `generateRaw({ user_input: 'Ask', ordered_prompts: [{ role: 'system', content: 'Rules' }, 'char_description', 'user_input'] })`,
      Stop: `ember.ask({ prompt: 'Go on', signal: (window.c = new AbortController()).signal, onText: () => c.abort() })`,
    }),
  ]);
  await tavern.page.evaluate(() =>
    SillyTavern.getContext().eventSource.on('generate_after_data', ({ prompt }) => {
      for (const message of prompt) message.content = message.content.replace('Rules', 'Rules, seen');
    }),
  );
  const { release } = tavern.model.reply('Low water now.', { holdAt: 'Low' });
  await press(tavern, 'Story', 0);
  await tavern.allow(0);
  await logged(tavern, 'piece L');
  release();
  await expectText(output(tavern, 0), '["Low water now.","Low water now."]');
  assert.match(
    prompt(),
    /A ferryman\.[^]*user: How is the tide\?[^]*The tide is out\.\nuser: Tell Traveller the tide\./,
  );

  tavern.model.reply('Raw.');
  await run('Raw', '"Raw."');
  assert.equal(prompt(), 'system: Rules, seen\nsystem: A ferryman.\nuser: Ask');
  tavern.model.reply('Never ending', { holdAt: 'Never' });
  await run('Stop', /^AbortError/);
  assert.equal((await tavern.messages()).length, 2);
});

test('an app edits its own message and keeps running, and the user undoes each change after a reload', async () => {
  await tavern.openChat([
    'First',
    { user: 'Other' },
    probe({
      Own: `{ const id = getCurrentMessageId(), [{ message }] = getChatMessages(id);
        await setChatMessages([{ message_id: id, message: 'Mine ' + '\\n\\n' + message }], { refresh: 'none' });
        return getChatMessages(id)[0].message.slice(0, 4); }`,
      Add: `createChatMessages([{ role: 'system', message: 'Added' }], { insert_before: 1 }).then(getCurrentMessageId)`,
      Delete: `deleteChatMessages([0]).then(getCurrentMessageId)`,
    }),
  ]);
  const before = await saved();
  await run('Own', '"Mine"', { allow: true });
  await run('Add', '3');
  await run('Delete', '2');
  assert.deepEqual([await saved(), await shown(), starts()], [['Added', 'Other', 'Mine '], ['0', '1', '2'], 1]);

  await tavern.reload();
  const settings = await openSettings(tavern);
  for (const words of ['deleted message #0', 'added message #1', 'changed message #2'])
    await settings.getByRole('listitem').filter({ hasText: words }).getByRole('button', { name: 'Undo' }).click();
  await eventually(async () => assert.deepEqual(await saved(), before));
  await expectText(tavern.message(0), 'First');
  await closeSettings(tavern);
});

test('a game in one message plays a turn and replaces itself', async () => {
  await tavern.openChat([
    { user: 'Begin' },
    probe({
      Names: `{ const { name1, chat, getCurrentChatId, substituteParams } = parent.SillyTavern.getContext();
        return [name1, chat[0].mes, typeof getCurrentChatId(), substituteParams('{{user}}'), getTavernHelperVersion()]; }`,
      Popup: `SillyTavern.callGenericPopup('<b>Name?</b>', SillyTavern.POPUP_TYPE.INPUT, 'Ash')`,
      Choice: `SillyTavern.callGenericPopup('Way?', 2, '', { customButtons: ['Left', 'Right'] })`,
      Reroll: `{ await deleteChatMessages([getCurrentMessageId()], { refresh: 'none' });
        await createChatMessages([{ role: 'assistant', message: await generate({}) }]); }`,
    }),
  ]);
  await tavern.allow(0);
  await run('Names', '["Traveller","Begin","string","Traveller","4.9.3"]');
  await press(tavern, 'Popup', 0);
  await pressInPopup(tavern, 'OK', 0);
  await expectText(output(tavern, 0), '"Ash"');
  await press(tavern, 'Choice', 0);
  await pressInPopup(tavern, 'Right', 0);
  await expectText(output(tavern, 0), '3');
  tavern.model.reply('Fresh');
  await press(tavern, 'Reroll', 0);
  await eventually(async () => assert.deepEqual(await saved(), ['Begin', 'Fresh']));
  assert.doesNotMatch(prompt(), /probe started/);
  assert.deepEqual(await shown(), ['0', '1']);
});
