/* global TavernHelper, Mvu, eventEmit, getCharacter, formatAsTavernRegexedString */

import assert from 'node:assert/strict';
import { test } from '#test';

import { helperNames } from '../../scripts/lib/helper-names.mjs';
import { buttons, logged, output, press } from '../support/apps.mjs';
import { delivering, frontEnd, installTavernHelper, mvuUpdate, PLACEHOLDER, turn } from '../support/helper.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();
const composer = () => tavern.page.locator('#send_textarea');
const texts = async () => (await tavern.messages()).map(({ mes }) => mes);
const panels = () => tavern.page.locator('#chat [data-ember-slot] .panel').allInnerTexts();
const line = (index) => tavern.app(index).locator('#line');
const count = (start) => tavern.logs.filter((each) => each.startsWith(start)).length;
const hero = (health, place = 'Quay') => ({ place, hero: { health: [health, 'out of 100'] } });
const probe = (actions) => fence('js', buttons(actions));
const expectDraft = (text) => eventually(async () => assert.equal(await composer().inputValue(), text));

/** Waits for the bundled front end in a message to go through its data a few more times. */
function polls(index) {
  const before = count(`polled ${index}`);
  return eventually(() => assert.ok(count(`polled ${index}`) > before + 3));
}

test('a status bar shows the numbers of its own turn and follows MVU, without a request or a restart', async () => {
  await tavern.openChat(
    [turn('Dawn.', hero(90)), { user: 'On.' }, turn('Noon.', hero(70, 'Ridge'))],
    delivering('status-bar'),
  );
  await expectText(line(0), '#0 Quay, health 90');
  await expectText(line(1), '#2 Ridge, health 70');
  await mvuUpdate(tavern, 2, hero(55, 'Ridge'));
  await expectText(line(1), '#2 Ridge, health 55');
  await expectText(line(0), '#0 Quay, health 90');
  assert.deepEqual([await panels(), count('bar started')], [[], 2]);

  // Only the bar whose position has changed starts again.
  await tavern.page.evaluate(() => SillyTavern.getContext().deleteMessage(1));
  await expectText(line(1), '#1 Ridge, health 55');
  assert.deepEqual([await panels(), count('bar started')], [[], 3]);

  const frame = await tavern.appFrame(1);
  for (const selector of ['.char_avatar', '.user-avatar']) {
    const width = async (selector) => {
      const [, address] = /^url\("(blob:.*)"\)$/.exec(
        getComputedStyle(document.querySelector(selector)).backgroundImage,
      );
      return (await createImageBitmap(await (await fetch(address)).blob())).width;
    };
    assert.ok((await eventually(() => frame.evaluate(width, selector))) > 50);
  }
});

test("a card's front end has every name that the table says, its own card, and MVU's older calls", async () => {
  const source = `<p>$1</p><script>window.used = [getCharacter, getCharAvatarPath, Mvu.reloadInitVar, localStorage].map(String)</script>`;
  const regexScripts = [
    { findRegex: '/<bar>(.*)<.bar>/', replaceString: fence('html', source), markdownOnly: true },
    { findRegex: '/cat(s)/g', replaceString: 'dog$1', markdownOnly: true },
  ];
  const lorebook = [{ comment: '[InitVar]', content: 'gold: 7' }];
  const character = { name: 'Mira', description: 'Keeps the inn.', character_version: '1.2', regexScripts, lorebook };
  const where = await tavern.addChat([turn('<bar>Rain</bar>', { gold: 1 })], { character });
  await tavern.page.evaluate(() => SillyTavern.getContext().updateWorldInfoList());
  await tavern.switchTo(where);
  await expectText(tavern.app().locator('p'), 'Rain');
  const frame = await tavern.appFrame();
  const names = (...groups) => groups.flat().flatMap((group) => group.names);
  const defined = (names) =>
    names.filter((name) => name.split('.').reduce((holder, key) => holder?.[key], globalThis) !== undefined);
  const offered = names(helperNames.works, helperNames.idle);
  assert.deepEqual(await frame.evaluate(defined, [...offered, ...names(helperNames.refused)]), offered);
  const members = await frame.evaluate(() => Object.keys(TavernHelper));
  assert.deepEqual(
    members.filter((name) => !offered.includes(name)),
    [],
  );

  const results = frame.evaluate(async () => {
    const { version, description } = await getCharacter('Mira');
    const table = { stat_data: { hp: 5, $internal: { display_data: { hp: 5 }, delta_data: {} } } };
    await Mvu.setMvuVariable(table, 'hp', 3, { reason: 'fell' });
    const tables = { old_variables: Mvu.getCurrentMvuData() };
    await eventEmit('mag_invoke_mvu', "_.add('gold', 2);", tables);
    const fresh = {};
    await Mvu.reloadInitVar(fresh);
    return [
      [version, description, await getCharacter('Other').catch(({ name }) => name)],
      formatAsTavernRegexedString('cats', 'ai_output', 'display'),
      table.stat_data.$internal.display_data.hp,
      [tables.new_variables.stat_data.gold, fresh.stat_data.gold],
      new StorageEvent('storage', { storageArea: localStorage }).storageArea === localStorage,
    ];
  });
  await tavern.allow();
  assert.deepEqual(await results, [
    ['1.2', 'Keeps the inn.', 'NotSupportedError'],
    'dogs',
    '5->3 (fell)',
    [3, 7],
    true,
  ]);
});

test('a bar made of macros follows its values after a click, and stays as the reader left it', async () => {
  const value = (name) => `{{get_message_variable::stat_data.${name}}}`;
  const bar = `<details><summary>Bag</summary><b>${value('hp')}</b> <b title="${value('mp')}">${value('mp')}</b></details>`;
  const inScript = `<button></button><script>document.querySelector('button').append('mp ${value('mp')}')</script>`;
  await tavern.openChat([turn(`${fence('html', bar)}\n\n${fence('html', inScript)}`, { hp: 5, mp: 5 })]);
  await tavern.app(0).getByText('Bag').click();
  await tavern.app(1).getByRole('button', { name: 'mp 5' }).click();
  await mvuUpdate(tavern, 0, { hp: 5, mp: '<4>' });
  await expectText(tavern.app(0).locator('details[open] [title="<4>"]'), '<4>');
  await expectText(tavern.app(0).locator('b').first(), '5');
  await expectText(tavern.app(1).getByRole('button'), 'mp <4>');
});

test('a bar whose script holds a macro shows what it has written, once it asks to be drawn again', async () => {
  const bar = `<button></button><script>
    const hp = Number('{{get_message_variable::stat_data.hp}}'), button = document.querySelector('button');
    button.append('hp ' + hp);
    button.onclick = async () => {
      await replaceVariables({ stat_data: { hp: hp + 1 } }, { type: 'message', message_id: getCurrentMessageId() });
      await setChatMessages([{ message_id: getCurrentMessageId() }]);
    };
  </script>`;
  await tavern.openChat([{ user: 'Rest.' }, turn(fence('html', bar), { hp: 5 })]);
  await tavern.app().getByRole('button', { name: 'hp 5' }).click();
  await tavern.allow();
  await expectText(tavern.app().getByRole('button'), 'hp 6');
});

test('a read that inference missed is asked for, and the app then starts again', async () => {
  const hidden = `root.textContent = TavernHelper[atob('${btoa('getChatMessages')}')](0)[0].message`;
  await tavern.openChat([{ user: 'Earlier words' }, fence('js', hidden)]);
  await tavern.allow();
  await expectText(tavern.app().locator('#root'), 'Earlier words');
  assert.deepEqual(await panels(), []);
});

test('a status bar follows swipes, and fills in when MVU has been through a new reply', async () => {
  const swipes = ['Left.', 'Right.'].map((text) => `${text}\n\n${PLACEHOLDER}`);
  await tavern.openChat(
    [{ user: 'On.' }, { swipes, variables: { 0: { stat_data: hero(10) }, 1: { stat_data: hero(20) } } }],
    delivering('status-bar'),
  );
  await expectText(line(), '#1 Quay, health 10');
  await tavern.page.locator('.last_mes .swipe_right').click();
  await expectText(line(), '#1 Quay, health 20');
  tavern.model.reply(`Dusk.\n\n${PLACEHOLDER}`);
  await tavern.send('Further.');
  await expectText(line(1), '#3 Quay, health ?');
  await mvuUpdate(tavern, 3, hero(30, 'Inn'));
  await expectText(line(1), '#3 Inn, health 30');
});

test('a status bar works in a group', async () => {
  await tavern.openGroup([{ mes: frontEnd('status-bar'), variables: [{ stat_data: hero(40) }] }]);
  await expectText(line(), '#0 Quay, health 40');
  await mvuUpdate(tavern, 0, hero(35));
  await expectText(line(), '#0 Quay, health 35');
});

test('a bundled front end that writes its data back unchanged asks for nothing, and a real change is saved', async () => {
  await tavern.openChat([turn('Market.', { mood: 'glad', coins: 7 })], delivering('bundled'));
  await polls(0);
  await mvuUpdate(tavern, 0, { mood: 'glad', coins: 12 });
  await expectText(output(tavern), '12 coins, glad');
  assert.deepEqual(await panels(), []);

  await press(tavern, 'Spend one');
  await press(tavern, 'Spend one');
  await polls(0);
  await expectText(output(tavern), '10 coins, glad');
  await tavern.allow();
  await eventually(() =>
    assert.deepEqual(tavern.readChat().messages[0].variables, [{ stat_data: { mood: 'glad', coins: 10 }, schema: {} }]),
  );
  await expectText(output(tavern), '10 coins, glad');
});

test('a denied write-back leaves the bar showing and asks once, and an old bar neither asks nor writes', async () => {
  await tavern.openChat(
    [turn('Then.', { coins: '3' }), { user: 'On.' }, turn('Now.', { coins: 5000 })],
    delivering('bundled'),
  );
  await polls(0);
  assert.equal(await tavern.block(0).locator('.panel').count(), 0);
  await tavern.deny(1);
  await polls(2);
  assert.deepEqual(await panels(), []);
  await expectText(output(tavern, 0), '3 coins, calm');
  await expectText(output(tavern, 1), '999 coins, calm');
  assert.deepEqual(
    (await tavern.messages()).map(({ variables }) => variables?.[0].stat_data),
    [{ coins: '3' }, undefined, { coins: 5000 }],
  );
});

test('a write that waited for Allow does not undo what MVU stored meanwhile', async () => {
  await tavern.openChat([turn('Now.', { coins: 5000 })], delivering('bundled'));
  await tavern.block().locator('.ask').waitFor();
  await mvuUpdate(tavern, 0, { coins: 40, mood: 'wary' });
  await expectText(output(tavern), '40 coins, wary');
  await tavern.allow();
  await polls(0);
  assert.deepEqual((await tavern.messages())[0].variables[0].stat_data, { coins: 40, mood: 'wary' });
});

test('an opening page picks a greeting, and one past the last is the last', async () => {
  await tavern.openChat([], {
    character: { greeting: frontEnd('opening'), alternateGreetings: ['Gulls cry.', 'Snow falls.'] },
  });
  await press(tavern, 'The harbour');
  await tavern.allow();
  await expectText(tavern.message(0), 'Gulls cry.');
  await tavern.page.locator('.last_mes .swipe_left').click();
  await tavern.idle();
  await press(tavern, 'The pass');
  await expectText(tavern.message(0), 'Snow falls.');
  assert.equal(tavern.model.requests.length, 0);
});

test('a choice that clicks the send button from a timer is sent, and the draft stays as it was', async () => {
  await tavern.openChat([`The ferry is gone.\n\n${PLACEHOLDER}`], delivering('choices'));
  await composer().fill('half a thought');
  await press(tavern, 'Row across');
  await tavern.allow();
  await eventually(async () => assert.deepEqual((await texts()).slice(1), ['Row across', 'The story goes on.']));
  await expectDraft('half a thought');
});

test('a drafted choice joins the draft, replaces the last one, and is neither command nor macro', async () => {
  await tavern.openChat([], { character: { greeting: frontEnd('choices').replace('{{user}}', '{<i></i>{user}}') } });
  await composer().fill('my secret');
  await press(tavern, 'Wait for dawn');
  await tavern.allow();
  await expectDraft('my secret\nWait for dawn');
  await expectText(output(tavern), 'before:');
  await press(tavern, '/echo {{user}} shouts');
  await expectDraft('my secret\n\u200b/echo {\u200b{user}} shouts');
  await composer().fill('');
  await press(tavern, '/echo {{user}} shouts');
  await expectDraft('\u200b/echo {\u200b{user}} shouts');
  await tavern.page.locator('#send_but').click();
  await eventually(async () => assert.equal((await texts())[1]?.replaceAll('\u200b', ''), '/echo {{user}} shouts'));
  assert.deepEqual(await panels(), []);
});

test('one click sends and triggers, whether the calls are awaited or not', async () => {
  const actions = {
    Loose: `{ triggerSlash('/send ' + '{' + '{char}}, wait | please'); triggerSlash('/trigger'); return 1; }`,
    Created: `{ await createChatMessages([{ role: 'user', message: 'Two' }]); return triggerSlash('/trigger await=true'); }`,
  };
  await tavern.openChat([probe(actions)]);
  await press(tavern, 'Loose');
  await tavern.allow();
  await eventually(async () =>
    assert.deepEqual((await texts()).slice(1), ['Narrator, wait | please', 'The story goes on.']),
  );
  await tavern.idle();
  await press(tavern, 'Created');
  await expectText(output(tavern), '""');
  assert.deepEqual([(await texts()).slice(3), await panels()], [['Two', 'The story goes on.'], []]);
});

test('a denied choice is no fault of the app', async () => {
  await tavern.openChat([
    fence(
      'html',
      `<button onclick="triggerSlash('/send North|/trigger').finally(() => setTimeout(console.log, 200, 'ended'))">North</button>`,
    ),
  ]);
  await press(tavern, 'North');
  await tavern.deny();
  await logged(tavern, 'ended');
  assert.deepEqual([(await texts()).length, await panels()], [1, []]);
});

test('/echo and toastr show as text', async () => {
  await tavern.openChat([
    probe({
      Echo: `triggerSlash('/echo title="The well" severity=info <b>dry</b>')`,
      Toast: `toastr.success('<i>full</i>', 'Cup')`,
    }),
  ]);
  await press(tavern, 'Echo');
  await expectText(tavern.app().getByRole('alert').locator('span'), 'The well: <b>dry</b>');
  await press(tavern, 'Toast');
  await expectText(tavern.app().getByRole('alert').locator('span'), 'Cup: <i>full</i>');
  await tavern.app().getByRole('alert').waitFor({ state: 'detached' });
});

test("an app finds its own message by its frame's name, without asking", async () => {
  await tavern.openChat([
    { user: 'Hello' },
    fence('js', 'root.append(getChatMessages(getMessageId(getIframeName()))[0].message_id);'),
  ]);
  await expectText(tavern.app().locator('body'), '1');
});

test('other messages and variables are asked for before the app starts, and are absent if denied', async () => {
  const reader = probe({
    Story: `getChatMessages('0-' + getLastMessageId(), { role: 'user' }).map((each) => each.message)`,
    Chat: `getVariables()`,
    Own: `getChatMessages(getCurrentMessageId())[0].data`,
  });
  const open = () =>
    tavern.openChat([{ user: 'A secret' }, { mes: reader, variables: [{ own: 1 }] }], {
      metadata: { variables: { key: 'brass' } },
    });
  await open();
  await tavern.allow();
  for (const [label, shown] of [
    ['Story', '["A secret"]'],
    ['Chat', '{"key":"brass"}'],
  ]) {
    await press(tavern, label);
    await expectText(output(tavern), shown);
  }
  await open();
  await tavern.deny();
  for (const [label, shown] of [
    ['Story', /NotAllowedError.*host\.chat\.read/],
    ['Chat', /NotAllowedError.*host\.variables\.read/],
    ['Own', '{"own":1}'],
  ]) {
    await press(tavern, label);
    await expectText(output(tavern), shown);
  }
  const wrapper = tavern.block().frameLocator('iframe');
  assert.doesNotMatch(await wrapper.locator('iframe').getAttribute('srcdoc'), /A secret|brass/);
});

test('each scope is written, and odd keys stay data', async () => {
  const scopes = `['chat', 'global', 'character']`;
  const actions = {
    Write: `${scopes}.map((type) => insertOrAssignVariables({ bag: { rope: 0.1 + 0.2 }, home: { town: 'Rye' } }, { type }) && getVariables({ type }).bag)`,
    Odd: `${scopes}.map((type) => insertOrAssignVariables(JSON.parse('{"__proto__":{"admin":1}}'), { type }).admin)`,
    Delete: `${scopes}.map((type) => deleteVariable('bag.lamp', { type }).delete_occurred)`,
    Character: `getVariables({ type: 'character' })`,
  };
  const start = { bag: { lamp: 1 }, home: 'none' };
  await tavern.openChat([probe(actions)], {
    metadata: { variables: start },
    character: { extensions: { tavern_helper: { scripts: [1], variables: start } } },
  });
  await tavern.allow();
  await press(tavern, 'Write');
  await expectText(
    output(tavern),
    '[{"lamp":1,"rope":0.30000000000000004},{"rope":0.30000000000000004},{"lamp":1,"rope":0.30000000000000004}]',
  );
  await press(tavern, 'Odd');
  await expectText(output(tavern), '[null,null,null]');
  await press(tavern, 'Delete');
  const expected = '{"bag":{"rope":0.30000000000000004},"home":{"town":"Rye"},"__proto__":{"admin":1}}';
  await eventually(() => assert.equal(JSON.stringify(tavern.readChat().metadata.variables), expected));
  await tavern.page.evaluate(async () => (await import('/script.js')).saveSettings());
  assert.equal(JSON.stringify(tavern.data.readSettings().extension_settings.variables.global), expected);
  await press(tavern, 'Character');
  await expectText(output(tavern), expected);
  assert.equal(await tavern.page.evaluate(() => ({}).admin), undefined);
});

test('variable macros give their values as data, also in markup without a script, and follow changes', async () => {
  const name = `"'\`</script><img src=x onerror=alert(1)>`;
  const scripted = `<body><p></p><script>
const all = {{get_message_variable::stat_data}};
document.querySelector('p').textContent = [all.name === '{{get_message_variable::stat_data.name}}', all.bag[1]];
</script></body>`;
  const plain = `<body><b>{{get_message_variable::stat_data.name}}</b><pre>{{format_message_variable::stat_data.bag}}</pre></body>`;
  await tavern.openChat([
    { user: 'On.' },
    {
      mes: `${fence('', scripted)}\n\n${fence('', plain)}`,
      variables: [{ stat_data: { name, bag: ['rope', 'lamp'] } }],
    },
  ]);
  await expectText(tavern.app(0).locator('p'), 'true,lamp');
  await expectText(tavern.app(1).locator('b'), name);
  await expectText(tavern.app(1).locator('pre'), '- rope\n- lamp');
  await mvuUpdate(tavern, 1, { name: 'Wren', bag: [] });
  await expectText(tavern.app(1).locator('b'), 'Wren');
  assert.deepEqual(await panels(), []);
});

test('whatever else an app tries fails under its own name, and a feature test says no', async () => {
  const refused = {
    Slash: [`triggerSlash('/send Hello|/delchat')`, /does not run \/delchat/],
    Generate: [`generate({ custom_api: { model: 'x' } })`, /`custom_api` is not available/],
    Book: [`TavernHelper.deleteWorldbook('x')`, /TavernHelper\.deleteWorldbook/],
    Updater: [`Mvu.parseMessage('x')`, /Mvu\.parseMessage/],
    Context: [`SillyTavern.getContext().getRequestHeaders()`, /getRequestHeaders is not a function/],
    Preset: [`getVariables({ type: 'preset' })`, /'preset' scope/],
    Body: [`parent.document.body`, /parent\.document\.body is not available/],
    Tests: [
      `[typeof getPreset, typeof SillyTavern.extensionSettings, typeof parent.eventSource, typeof parent.triggerSlash].join()`,
      '"undefined,undefined,undefined,function"',
    ],
  };
  const uncaught = fence('js', `root.append('Map');\nwindow.parent.SillyTavern.renameChat();`);
  await tavern.openChat([
    `${probe(Object.fromEntries(Object.entries(refused).map(([label, [code]]) => [label, code])))}\n\n${uncaught}`,
  ]);
  for (const [label, [, shown]] of Object.entries(refused)) {
    await press(tavern, label, 0);
    await expectText(output(tavern, 0), shown);
  }
  await expectText(tavern.block(1).getByRole('status'), /^Line 2: SillyTavern\.renameChat is not available in Ember/);
  assert.equal((await texts()).length, 1);
});

test('with Tavern Helper installed, no block runs twice or outside the sandbox', async () => {
  const page = (name) => `<body><p>${name}</p><script>console.log('ran ${name} in', origin)</script></body>`;
  const escaped = page('tag').replaceAll('<', '&lt;').replace('&lt;body', '&lt;bo<b></b>dy');
  await installTavernHelper(tavern);
  await tavern.openChat([
    { mes: fence('', page('app')), extra: { reasoning: fence('html', page('reasoning')) } },
    { user: fence('html', '<body><p>A page to read</p></body>') },
    `${fence('text', page('snippet'))}\n\n<think>\n${fence('html', page('thought'))}\n</think>\n\n${fence('python', 'print(1 < 2)')}`,
    `Look: <PRE><code>${escaped}</code></PRE> and go on.`,
  ]);
  await logged(tavern, 'ran app');
  await tavern.message(2).getByText('ran snippet').waitFor();
  assert.equal(await tavern.page.locator('.TH-render').count(), 0);
  assert.deepEqual(
    tavern.logs.filter((each) => each.startsWith('ran ')),
    ['ran app in null'],
  );
  assert.equal(await tavern.message(2).locator('pre code.hljs').count(), 1, 'other code is highlighted as ever');
});

test("Tavern Helper's streaming copy does not hide an app", async () => {
  await installTavernHelper(tavern);
  await tavern.openChat([turn('Dawn.', hero(90))], delivering('status-bar'));
  await tavern.message(0).evaluate((text) => {
    text.after(Object.assign(document.createElement('div'), { className: 'TH-streaming', textContent: 'A copy' }));
    text.style.display = 'none';
  });
  await line().waitFor();
  assert.equal(await tavern.page.locator('.TH-streaming').isVisible(), false);
});

test('a character can be left to Tavern Helper after a warning, and taken back', async () => {
  const page = (name) => fence('', `<body><p>${name}</p><script>console.log('ran ${name} in', origin)</script></body>`);
  await installTavernHelper(tavern);
  const other = await tavern.addChat([page('other')]);
  const own = await tavern.openChat(
    [`${page('card')}\n\n${fence('js', `root.append('Still in Ember')`)}`, { user: page('user') }],
    { character: { name: 'Mira' } },
  );
  await logged(tavern, 'ran card in null');
  const panel = tavern.page.locator('#extensions-settings-button .drawer-toggle');
  const leave = tavern.page.getByLabel('Leave Mira to Tavern Helper');
  await panel.click();
  await tavern.page.locator('#ember-settings .inline-drawer-header').click();
  await leave.click();
  const warning = tavern.page.getByRole('dialog').filter({ hasText: 'without a sandbox' });
  await warning.getByText('Leave them to Tavern Helper').click();
  await logged(tavern, 'ran card in http://');
  await tavern.app(0).getByText('Still in Ember').waitFor();
  assert.equal(await tavern.page.locator('.TH-render').count(), 1);

  await tavern.switchTo(other);
  await logged(tavern, 'ran other in null');
  await tavern.switchTo(own);
  if (!(await leave.isVisible())) await panel.click();
  await leave.click();
  await tavern.app(0).getByText('card').waitFor();
  assert.deepEqual(
    [await tavern.page.locator('.TH-render').count(), count('ran user in http'), count('ran other in http')],
    [0, 0, 0],
  );
  await panel.click();
});
