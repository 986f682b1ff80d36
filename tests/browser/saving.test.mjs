// Nothing that Ember saves costs a message, and nothing that an app saves is lost.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from '#test';
import { setTimeout as sleep } from 'node:timers/promises';

import { buttons, declared, injected, output, press } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import {
  click,
  closeSettings,
  inspect,
  openRepair,
  openSettings,
  storedFile,
  storedForCard,
  toastWith,
} from '../support/interface.mjs';

const tavern = useTavern();

const KEEPER = fence(
  'js',
  buttons({
    Store: `localStorage.setItem('score', '7')`,
    Shown: `[localStorage.getItem('score')?.length ?? null, getVariables({ type: 'message', message_id: getCurrentMessageId() }).hp ?? null]`,
    Change: `insertOrAssignVariables({ hp: 9 }, { type: 'message', message_id: getCurrentMessageId() })`,
    Choose: `ember.submit({ text: 'North', generate: true })`,
  }),
);

async function expectShown(text) {
  await press(tavern, 'Shown');
  await expectText(output(tavern), text);
}

/** Does `work` in another tab, and comes back. */
async function inAnotherTab(work) {
  const first = tavern.page;
  await tavern.openPage();
  await work();
  await tavern.idle();
  await tavern.page.close();
  tavern.page = first;
}

async function whileFailing(path, work) {
  await tavern.page.route(`**/api/${path}`, (route) => route.abort());
  await work().finally(() => tavern.page.unrouteAll({ behavior: 'wait' }));
}

/** Plays a turn in the file, as another device with Ember would. */
function playElsewhere(text) {
  const { metadata, messages } = tavern.readChat();
  tavern.data.writeChat(tavern.current, {
    speaker: 'Narrator',
    metadata: { ...metadata, emberSave: text },
    messages: [...messages, { user: text }, `After ${text}.`],
  });
}

function expectTexts(texts) {
  const textsOf = (messages) => messages.slice(2).map(({ mes }) => mes);
  return eventually(async () =>
    assert.deepEqual([textsOf(tavern.readChat().messages), textsOf(await tavern.messages())], [texts, texts]),
  );
}

test('a tab that another has passed catches up, with its draft and its clicks', async () => {
  const home = await tavern.openChat([{ user: 'Go' }, KEEPER]);
  await tavern.page.locator('#send_textarea').fill('My draft');
  await inAnotherTab(async () => {
    await tavern.switchTo(home);
    tavern.model.reply('A bridge.');
    await tavern.send('Onward.');
    await eventually(() => assert.equal(tavern.readChat().messages.length, 4));
  });
  await press(tavern, 'Store');
  await eventually(() => assert.equal(tavern.readChat().metadata.ember?.entries['storage/score'].json, '"7"'));
  await expectTexts(['Onward.', 'A bridge.']);
  assert.equal(await tavern.page.locator('#send_textarea').inputValue(), 'My draft');
});

test('sending, swiping, editing and deleting in such a tab erase nothing', async () => {
  await tavern.openChat([{ user: 'Go' }, 'A road.']);
  playElsewhere('One');
  tavern.model.reply('Answered.');
  await tavern.send('Typed');
  const texts = ['One', 'After One.', 'Typed', 'Answered.'];
  await expectTexts(texts);

  const edit = async () => {
    await tavern.page.locator('.mes[mesid="4"] .mes_edit').click();
    await tavern.page.locator('.edit_textarea').fill((texts[2] = 'Edited'));
    await tavern.page.locator('.mes_edit_done:visible').click();
  };
  const swipe = () => tavern.page.locator('.last_mes .swipe_right').click();
  for (const [name, act] of Object.entries({ Two: swipe, Three: edit, Four: () => tavern.command('/cut 0') })) {
    await tavern.idle();
    playElsewhere(name);
    texts.push(name, `After ${name}.`);
    await act();
    await expectTexts(texts);
  }
  assert.equal(tavern.model.requests.length, 1);
});

test('a click reaches the server despite a failure and a switch, with no download of the chat', async () => {
  const home = await tavern.openChat([{ user: 'Go' }, KEEPER]);
  const other = await tavern.addChat(['Elsewhere.']);
  const requests = [];
  await tavern.page.route('**/api/chats/{save,get}', (route) => {
    if (route.request().postDataJSON().file_name !== home.chat) return route.continue();
    requests.push(route.request().url().split('/').at(-1));
    return requests.length === 1 ? route.fulfill({ status: 500 }) : route.continue();
  });
  await press(tavern, 'Store');
  await expectShown('[1,null]');
  await tavern.switchTo(other);
  await eventually(() => assert.equal(tavern.readChat(home).metadata.ember?.entries['storage/score'].json, '"7"'));
  await tavern.page.unrouteAll({ behavior: 'wait' });
  assert.deepEqual([requests, tavern.readChat(home).messages.length], [['save', 'save'], 2]);
});

test('a card without a greeting runs its scripts, and a new name with a colon keeps the answer', async () => {
  const content = `getChatMessages(0); console.log('Script up');`;
  const scripts = [{ type: 'script', enabled: true, id: 'a', name: 'Opener', content }];
  await tavern.openChat([], { character: { greeting: '', extensions: { tavern_helper: { scripts } } } });
  const starts = () => tavern.logs.filter((line) => line.includes('Script up')).length;
  await tavern.page.getByRole('button', { name: 'Allow', exact: true }).click();
  await eventually(() => assert.equal(starts(), 1));
  await tavern.send('Hello?');
  assert.equal(starts(), 1);

  await tavern.openChat([declared(`await ember.state.write({ key: 'k', value: 1 }); root.append('Stored');`)]);
  await tavern.allow();
  await expectText(tavern.app().locator('body'), 'Stored');
  await tavern.command('/renamechat Act 2: Who?');
  await eventually(async () =>
    assert.match(await tavern.page.evaluate(() => JSON.stringify(SillyTavern.getContext().chatMetadata)), /\/k"/),
  );
  await expectText(tavern.app().locator('body'), 'Stored');
});

test("a slow save of Ember's makes way for the user's edit", async () => {
  await tavern.openChat([{ user: 'Go' }, KEEPER]);
  await tavern.page.route('**/api/chats/save', (route) =>
    sleep(3000)
      .then(() => route.continue())
      .catch(() => undefined),
  );
  await Promise.all([tavern.page.waitForRequest('**/api/chats/save'), press(tavern, 'Store')]);
  const message = tavern.page.locator('.mes[mesid="0"]');
  await message.locator('.mes_edit').click();
  await message.locator('.edit_textarea').fill('Edited');
  await message.locator('.mes_edit_done').click();
  await eventually(() =>
    assert.deepEqual(
      [tavern.readChat().messages[0].mes, tavern.readChat().metadata.ember?.entries['storage/score'].json],
      ['Edited', '"7"'],
    ),
  );
  await tavern.page.unrouteAll({ behavior: 'wait' });
});

test('opening and scrolling save nothing, and a full storage rides on the next save', async () => {
  const bar = fence(
    'js',
    `localStorage.setItem('big', '\\x01'.repeat(240000)); root.append('Line\\n'); root.style.height = '400px';`,
  );
  let saves = 0;
  const count = (request) => (saves += Number(request.url().endsWith('/api/chats/save')));
  tavern.page.on('request', count);
  await tavern.openChat(Array(8).fill(bar));
  for (const index of [7, 4, 0]) {
    await tavern.block(index).scrollIntoViewIfNeeded();
    await expectText(tavern.app(index).locator('body'), /Line/);
  }
  await sleep(1500);
  tavern.page.off('request', count);
  assert.equal(saves, 0);
  await tavern.send('Go on.');
  assert.equal(JSON.parse(tavern.readChat().metadata.ember.entries['storage/big'].json).length, 240000);
});

test('variables outlast a failed save, a switch and a reload, and another character’s chat of that name', async () => {
  const home = await tavern.openChat([KEEPER]);
  const other = await tavern.addChat(['Elsewhere.']);
  tavern.data.writeChat({ ...other, chat: home.chat }, { speaker: 'Narrator', messages: ['A namesake.'] });
  await whileFailing('chats/save', async () => {
    await press(tavern, 'Change');
    await tavern.allow();
    await toastWith(tavern, 'could not be saved');
  });
  await tavern.switchTo(other);
  await tavern.page.evaluate(async (name) => {
    const { deleteCharacterChatByName } = await import('/script.js');
    await deleteCharacterChatByName(SillyTavern.getContext().characterId, name);
  }, home.chat);
  await tavern.reload();
  await tavern.switchTo(home);
  await expectShown('[null,9]');
});

test('a score that is saved on leaving is there on return', async () => {
  const source = `root.append('Best: ' + localStorage.best); addEventListener('pagehide', () => (localStorage.best = 12));`;
  const home = await tavern.openChat([fence('js', source)]);
  await expectText(tavern.app().locator('body'), 'Best: undefined');
  await tavern.openChat(['Elsewhere.']);
  await tavern.switchTo(home);
  await expectText(tavern.app().locator('body'), 'Best: 12');
});

test('a game that stores sixteen keys a frame goes on running', async () => {
  const game = `let frames = 0;
(function tick() {
  frames += 1;
  for (let key = 0; key < 16; key++) { localStorage.setItem(key, frames); ember.state.write({ key: 'k' + key, value: frames }); }
  if (frames < 150) requestAnimationFrame(tick);
  else ember.state.read({ key: 'k15' }).then(({ value }) => root.append('Frames: ' + value));
})();`;
  await tavern.openChat([declared(`await ember.state.read();\n${game}`)]);
  await tavern.allow();
  await expectText(tavern.app().locator('body'), 'Frames: 150');
  assert.equal(await tavern.block().getByRole('button', { name: 'Repair' }).count(), 0);
});

test("a stale tab's settings bring back no answer, and drop no option or saved app", async () => {
  const home = await tavern.openChat([declared(`root.append('up'); await ember.inject({ content: 'A hint.' });`)]);
  await tavern.allow();
  await eventually(async () => assert.deepEqual(await injected(tavern), ['A hint.']));
  await inAnotherTab(async () => {
    await tavern.switchTo(home);
    const dialog = await inspect(tavern);
    await click(dialog.getByRole('listitem').filter({ hasText: 'host.inject' }), 'Revoke');
    await click(dialog, 'Save to library');
    await toastWith(tavern, 'is now in the library');
    await click(dialog, 'Close');
    await (await openSettings(tavern)).getByLabel('Inject compact instructions').uncheck();
    await eventually(() => assert.equal(storedFile(tavern, 'options').options.guide, false));
  });
  await eventually(async () => assert.deepEqual(await injected(tavern), []));
  await tavern.page.evaluate(async () => (await import('/script.js')).saveSettings());
  await tavern.reload();
  assert.equal(await (await openSettings(tavern)).getByLabel('Inject compact instructions').isChecked(), false);
  await closeSettings(tavern);
  await tavern.block().getByText('This app asks to:').waitFor();
  assert.equal(storedFile(tavern, 'library').apps.length, 1);
  const offered = await tavern.page.evaluate(async () =>
    (
      await fetch('/api/data-maid/report', { method: 'POST', headers: SillyTavern.getContext().getRequestHeaders() })
    ).json(),
  );
  assert.deepEqual(offered.report.files, []);
});

test('with the connection cut, nothing claims success', async () => {
  await tavern.openChat([fence('js', `root.append('old');`)]);
  const dialog = await openRepair(tavern);
  await dialog.getByRole('textbox').fill(`root.append('new');`);
  await whileFailing('{chats,files}/*', async () => {
    await click(dialog, 'Apply');
    await dialog.getByText('Nothing was changed').waitFor();
    await dialog.getByRole('textbox').fill(`root.append('old');`);
    await click(dialog, 'Close');
    await click(tavern.page.getByRole('dialog', { name: 'Inspector' }), 'Save to library');
    await toastWith(tavern, 'Nothing was changed');
  });
  assert.equal(await tavern.page.locator('.toast-success').count(), 0);
  assert.match((await tavern.messages())[0].mes, /old/);
});

test("what a card's panel stores is not in the card, and outlasts a reload with no save of the settings", async () => {
  const source = `const types = ['script', 'character', 'global'];
const show = () => (out.value = types.map((type) => getVariables({ type }).wins));
const out = root.appendChild(document.createElement('output'));
root.appendChild(Object.assign(document.createElement('button'), { textContent: 'Win' })).onclick = () => {
  for (const type of types) updateVariablesWith(({ wins = 0 }) => ({ wins: wins + 1 }), { type });
  show();
};
show();`;
  const extensions = {
    ember: { version: 1, panel: { runtime: 'javascript', source } },
    tavern_helper: [['variables', { wins: 4 }]],
  };
  const { avatar } = await tavern.openChat(['Hello.'], { character: { extensions } });
  const panel = () => tavern.page.locator('.ember-panel').frameLocator('iframe').frameLocator('iframe');
  const card = () => fs.readFileSync(tavern.data.path(`characters/${avatar}`));
  await tavern.page.getByRole('button', { name: 'Allow', exact: true }).click();
  await expectText(panel().locator('output'), ',4,');
  const before = card();
  await whileFailing('settings/save', async () => {
    await panel().getByRole('button', { name: 'Win' }).click();
    await eventually(() => assert.deepEqual(storedForCard(tavern, avatar).character, { '["wins"]': '5' }));
    assert.ok(card().equals(before));
    await tavern.reload();
  });
  await expectText(panel().locator('output'), '1,5,1');
});
