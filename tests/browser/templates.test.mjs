// Templates in lorebooks, cards and presets, and the gate that every prompt passes.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from '#test';

import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import {
  cardArea,
  checkPrompt,
  expectVariables,
  lore,
  promptOf,
  setLorebook,
  setMainPrompt,
} from '../support/lore.mjs';

const { cases } = JSON.parse(fs.readFileSync(new URL('fixtures/templates.json', import.meta.url), 'utf8'));
const MVU = "import 'https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js';";

const tavern = useTavern();
const allow = () => cardArea(tavern).getByRole('button', { name: 'Allow', exact: true }).click();
/** All that stands between « and » in the latest prompt. */
const printed = () => [...promptOf(tavern).matchAll(/«([^]*?)»/g)].map(([, text]) => text);
const withScripts = (...sources) => ({
  tavern_helper: { scripts: sources.map((content, id) => ({ id: `${id}`, name: `${id}`, enabled: true, content })) },
});

/** Has the host make a prompt as for a summary, which is quick because no message comes of it. */
const askQuietly = () => tavern.page.evaluate(() => SillyTavern.getContext().generateQuietPrompt({ quietPrompt: '' }));

async function swipe() {
  const before = tavern.model.requests.length;
  await tavern.page.evaluate(() => SillyTavern.getContext().swipe.right());
  await eventually(() => assert.ok(tavern.model.requests.length > before));
  await tavern.idle();
}

/** Changes the host's settings for lore while `work` runs. */
async function withLoreSettings(settings, work) {
  const set = (settings) =>
    tavern.page.evaluate(async (settings) => {
      const lore = await import('/scripts/world-info.js');
      const before = lore.getWorldInfoSettings();
      lore.updateWorldInfoSettings(settings);
      return before;
    }, settings);
  const before = await set(settings);
  await work().finally(() => set(before));
}

test('each recorded template prints what it did under ST-Prompt-Template', async () => {
  // One chat serves them all, so its card is allowed all that any of them needs.
  const character = { id: 'recorded', lorebook: lore("<% if (false) setvar('a', getGlobalVar('a')) %>") };
  await tavern.openChat(['Hello.'], { character });
  await allow();
  const mainPrompts = await setMainPrompt(tavern, '');
  // Those that store something over several turns are played in the test of `setvar`.
  const withOneTurn = cases.filter(({ name }) => !name.startsWith('setvar writes once'));
  await withLoreSettings({ world_info_recursive: true }, async () => {
    for (const each of withOneTurn) {
      await setLorebook(tavern, 'recorded', lore(...each.entries));
      await setMainPrompt(tavern, each.mainPrompt ?? mainPrompts);
      await tavern.page.evaluate(({ greeting, before = [], user, variables, regexes = [] }) => {
        const { chat, chatMetadata, extensionSettings } = SillyTavern.getContext();
        const message = (mes, isUser, table) => ({
          name: '',
          mes,
          is_user: isUser,
          extra: {},
          variables: [table ?? {}],
        });
        const turns = before.flatMap((turn) => [
          message(turn.user, true),
          message(turn.reply ?? 'The story goes on.', false, turn.variables?.message),
        ]);
        chat.splice(0, Infinity, message(greeting, false, variables.message), ...turns, message(user, true));
        chatMetadata.variables = variables.chat ?? {};
        extensionSettings.variables.global = variables.global ?? {};
        extensionSettings.regex = regexes.map((script) => ({ trimStrings: [], ...script }));
      }, each);
      await askQuietly();
      checkPrompt(promptOf(tavern), each);
    }
  });
  await tavern.page.evaluate(() => (SillyTavern.getContext().extensionSettings.regex = []));
});

test("a card's fields and a group's members have templates, and neither messages nor values are code", async () => {
  const member = (name) => ({
    name,
    description: `«<%= charName %> of {{char}}: <%= '{{lastUserMessage}}'.length %>»`,
    mes_example: `<START>\n{{char}}: «<%= 6 * 7 %>»`,
    lorebook: lore(
      `«<%= getChatMessage(-1, 'user') %>»<% if (false) { %>{{setvar::dead::1}}<% } incLocalVar('replies') %>`,
    ),
  });
  await tavern.openGroup(['Hello.'], { members: [member('Ash'), member('Birch')] });
  for (const name of ['Ash', 'Birch']) {
    const request = cardArea(tavern).getByRole('group').filter({ hasText: name });
    await request.getByRole('button', { name: 'Allow', exact: true }).click();
  }
  const said = `'); print('run'); (' <%= 1 + 1 %>`;
  await tavern.send(said);
  assert.deepEqual(printed(), [said, `Birch of Birch: ${said.length}`, '42']);
  assert.ok(tavern.model.requests[0].messages.some(({ content }) => content.includes('«Ash of Ash')));
  await expectVariables(tavern, { chat: { dead: null, replies: 2 } });
});

test('what is not printed costs no budget and triggers nothing, and a sticky entry stays while its text changes', async () => {
  const lorebook = lore(
    {
      content: `«tide <%= lastMessageId %>»<% if (false) { %>${'kraken '.repeat(500)}<% } %>`,
      constant: false,
      key: ['tide'],
      sticky: 4,
      order: 200,
    },
    { content: '«kraken»', constant: false, key: ['kraken'] },
    '«harbour»',
  );
  await tavern.openChat(['Hello.'], { character: { lorebook } });
  await withLoreSettings({ world_info_recursive: true, world_info_budget_cap: 100, world_info_depth: 1 }, async () => {
    await tavern.send('Mind the tide.');
    assert.deepEqual(printed(), ['harbour', 'tide 1']);
    await tavern.send('Go on.');
    assert.deepEqual(printed(), ['harbour', 'tide 3']);
  });
});

test('a template that is broken, endless or tries the network spoils only its own entry, and the player is told', async () => {
  const address = tavern.web.route('/leak', { body: '' });
  const lorebook = lore(
    { comment: 'Typo', content: `«typo»<% setvar('a', 1, 'cache') %>\n<%= nothing.here %>` },
    { comment: 'Spin', content: `«spin»<% while (lastMessageId > 0); %>` },
    { comment: 'Shell', content: `<% await execute('/echo') %>` },
    {
      comment: 'Leak',
      content: `<% const request = new XMLHttpRequest(); request.open('GET', '${address}', false); request.send() %>`,
    },
    `<% const n = 1 %>«<%= n %> <%= typeof getvar('a') %> <%= typeof document %>»`,
    `<% const n = 2 %>«<%= n %> <%- await getwi('Stage 1') %>»`,
    { comment: 'Stage 10', content: 'ten', disable: true },
    { comment: 'Stage 1', content: 'one', disable: true },
  );
  await tavern.openChat(['Hello.'], { character: { lorebook } });
  await tavern.send('Go on.');
  assert.deepEqual(printed(), ['1 undefined undefined', '2 one']);
  assert.doesNotMatch(promptOf(tavern), /<%/);
  assert.equal(tavern.web.connections, 0);

  await cardArea(tavern).getByText('4 templates do not work').click();
  await expectText(cardArea(tavern), /Typo.*line 2: ReferenceError.*Spin.*did not end.*Shell.*no `execute`/s);
  await cardArea(tavern).getByRole('button', { name: 'Inspect templates' }).click();
  const row = tavern.page.locator('.ember-template', { hasText: 'Entry 5' });
  await row.locator('summary').click();
  await expectText(row, /await getwi\('Stage 1'\).*«2 one»/s);
});

test('setvar counts once across swipes, retries, failures, dry runs and a reload, with the updater and without', async () => {
  const counting = `«<%= [incvar('stat_data.turns'), incvar('own'), incLocalVar('inChat'), incGlobalVar('inAll')] %>»`;
  for (const hasUpdater of [false, true]) {
    const lorebook = lore(counting, { comment: '[initvar]', content: 'turns: 0\nhp: 5', disable: true });
    await tavern.page.evaluate(() => (SillyTavern.getContext().extensionSettings.variables.global = {}));
    const greeting = hasUpdater ? 'Hello.' : { mes: 'Hello.', variables: [{ stat_data: { hp: 5 } }] };
    const where = await tavern.openChat([greeting], {
      character: { lorebook, extensions: hasUpdater ? withScripts(MVU) : {} },
    });
    await expectText(cardArea(tavern).getByRole('group'), /change your global variables/);
    await allow();
    const expectTurn = async (n) => {
      assert.deepEqual(printed(), [`${n},${n},${n},${n}`]);
      const message = { stat_data: { turns: n, hp: 5 } };
      await expectVariables(tavern, { message, chat: { inChat: n }, global: { inAll: n }, greeting: { own: null } });
    };
    await tavern.send('One.');
    await expectTurn(1);
    await tavern.page.evaluate(() => SillyTavern.getContext().generate('normal', {}, true));
    await swipe();
    await expectTurn(1);
    await tavern.send('Two.');
    await expectTurn(2);
    await tavern.idle();
    await tavern.page.evaluate(() => SillyTavern.getContext().reloadCurrentChat());
    await tavern.switchTo(where);
    await tavern.page.evaluate(() => SillyTavern.getContext().generate('regenerate'));
    await expectTurn(2);
    for (const text of ['Lost.', 'Lost again.']) {
      tavern.model.reply('', { status: 500 });
      await tavern.send(text);
    }
    await tavern.send('Three.');
    await expectTurn(3);
    await swipe();
    await expectTurn(3);
  }
});

test("a prompt waits for a script's listeners, and a side request passes the same gate", async () => {
  const script = `
    const inject = (id) => injectPrompts([{ id, content: '«' + id + '»', position: 'in_chat', depth: 0 }], { once: true });
    const later = () => new Promise((resolve) => setTimeout(resolve, 150));
    eventOn(tavern_events.GENERATION_STARTED, (type) => type === 'normal' && inject('started'));
    eventOn(tavern_events.GENERATION_AFTER_COMMANDS, async () => (await later(), inject('commands')));
    eventOn(tavern_events.MESSAGE_SENT, async (id) => (await later(), inject('sent ' + id)));
    console.log('listening as', substitudeMacros('<user>'));`;
  const front = fence(
    'js',
    `root.innerHTML = '<button>Ask</button>';
    root.onclick = async () => {
      injectPrompts([{ id: 'once', content: '\\u00abonce\\u00bb', position: 'in_chat', depth: 0 }], { once: true });
      root.textContent = await generate({ user_input: 'RAW' });
    };`,
  );
  const regexScripts = [
    { findRegex: '/RAW/', replaceString: '«cooked»', placement: [1], markdownOnly: false, promptOnly: true },
  ];
  const character = {
    greeting: front,
    lorebook: lore('«<%= generateType %>»'),
    regexScripts,
    extensions: withScripts(script),
  };
  await tavern.openChat([], { character });
  await allow();
  await eventually(() => assert.ok(tavern.logs.includes('listening as Traveller')));
  await tavern.app(0).getByRole('button').click();
  await expectText(tavern.app(0).locator('body'), 'The story goes on.');
  assert.deepEqual(printed().sort(), ['commands', 'cooked', 'normal', 'once']);
  await tavern.send('Go on.');
  assert.deepEqual(printed().sort(), ['commands', 'normal', 'sent 1', 'started']);
});

test("a card's rules and variables are sent when its lore is over the budget, and so are a preset's variables", async () => {
  const lorebook = lore(
    { content: '«{{format_message_variable::stat_data}}»' },
    { comment: '[mvu_update] Rules', content: '«rules»' },
    { content: 'Long. '.repeat(500), order: 500 },
    { comment: '[initvar]', content: 'hp: 5', disable: true },
  );
  await tavern.openChat(['Hello.'], { character: { lorebook, extensions: withScripts(MVU) } });
  await allow();
  const earlier = await setMainPrompt(tavern, '«{{get_preset_variable::style}}»');
  await tavern.page.evaluate(() => {
    SillyTavern.getContext().chatCompletionSettings.extensions.tavern_helper = { variables: { style: 'dry' } };
  });
  await withLoreSettings({ world_info_budget_cap: 100 }, () => tavern.send('Go on.'));
  await setMainPrompt(tavern, earlier);
  assert.deepEqual(printed(), ['dry', 'hp: 5', 'rules']);
});
