import assert from 'node:assert/strict';
import { test } from '#test';

import { continueCrossing, ferry } from '../../gallery/ferry.mjs';
import { logged } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { storedForCard } from '../support/interface.mjs';

const tavern = useTavern();
const area = () => tavern.page.getByRole('region', { name: 'Card', exact: true });
const answer = (name) => area().getByRole('button', { name, exact: true }).click();
const state = async (index = -1) => {
  const { variables, swipe_id: swipe = 0 } = (await tavern.messages()).at(index);
  return variables?.[swipe]?.stat_data;
};
const expectState = (expected, index) =>
  eventually(async () =>
    assert.deepEqual(
      Object.keys(expected).map(
        (
          (all) => (key) =>
            all?.[key]
        )(await state(index)),
      ),
      Object.values(expected),
    ),
  );
const bar = (field) => tavern.app(-1).locator(`#${field}`);
const prompt = () => tavern.model.lastPrompt.map(({ content }) => content).join('\n');
const delta = (path, value) => `So it goes. <JSONPatch>${JSON.stringify([{ op: 'delta', path, value }])}</JSONPatch>`;

/** The gallery's card with more scripts, by name. */
function withScripts(scripts, fields = {}) {
  const added = Object.entries(scripts).map(([name, content]) => ({
    name,
    id: name,
    enabled: true,
    content,
    button: { buttons: [{ name, visible: true }] },
  }));
  return {
    ...ferry,
    ...fields,
    extensions: { tavern_helper: { scripts: [...ferry.extensions.tavern_helper.scripts, ...added] } },
  };
}

async function edit(index, text) {
  const message = tavern.page.locator(`.mes[mesid="${index}"]`);
  await message.locator('.mes_edit').dispatchEvent('click');
  await message.locator('.edit_textarea').fill(text);
  await message.locator('.mes_edit_done').click();
}

test("the gallery's card is played after one question: turns, a button, a swipe, an edit, a reload and a second chat", async () => {
  const where = await tavern.openChat([], { character: ferry });
  await expectText(area().getByRole('group'), /The card The Ferry asks to:[\s\S]*change the variables of this chat/);
  await answer('Allow');
  await expectText(bar('place'), 'The Last Lantern');

  tavern.model.reply(continueCrossing([{ content: ferry.description }]));
  await tavern.send('Row.');
  assert.match(prompt(), /crossing:\nplace: The Last Lantern\ncoins: 3\nvigour: 10\ncargo: \[\]/);
  assert.doesNotMatch(prompt(), /StatusPlaceHolderImpl/);
  await expectText(bar('cargo'), 'a crate of eels');
  await tavern.page.getByRole('button', { name: 'Rest at the oars' }).click();
  await expectText(bar('vigour'), '8');

  tavern.model.reply(delta('/vigour', -50));
  await tavern.send('Harder.');
  await expectState({ vigour: 0, coins: 5 });
  tavern.model.reply(delta('/coins', -50));
  await tavern.page.locator('.last_mes .swipe_right').click();
  await area().getByText('Message #4: 1 of its changes').click();
  await expectText(area(), /schema refused it/);
  assert.match(prompt(), /vigour: 8/);
  await expectState({ vigour: 8, coins: 5 });
  await expectText(tavern.app(0, 4).locator('#vigour'), '8');
  await tavern.idle();

  await edit(2, (await tavern.messages())[2].mes.replace('"value":2', '"value":20'));
  await expectState({ vigour: 8, coins: 23 });
  await eventually(() => assert.equal(tavern.readChat().messages[4].variables[1].stat_data.coins, 23));
  await tavern.page.locator('.last_mes .swipe_left').click();
  await expectState({ vigour: 0, coins: 23 });

  await tavern.reload();
  await expectText(bar('coins'), '23');
  await tavern.openChat([], { beside: where });
  await expectText(bar('coins'), '3');
  assert.equal(await tavern.page.getByRole('button', { name: 'Allow', exact: true }).count(), 0);
});

test('a debt that an edit leaves refuses only the commands that deepen it', async () => {
  const Pay = `eventOn(getButtonEvent('Pay'), () =>
    updateVariablesWith((it) => _.update(it, 'stat_data.coins', (coins) => coins - 2), { type: 'message' }))`;
  await tavern.openChat([], { character: withScripts({ Pay }) });
  await answer('Allow');
  const play = async (path, value) => {
    tavern.model.reply(delta(path, value));
    await tavern.send('On.');
  };
  await play('/coins', -1);
  await tavern.page.getByRole('button', { name: 'Pay', exact: true }).click();
  await expectState({ coins: 0 });
  await play('/vigour', -4);
  await edit(2, delta('/coins', -3));
  await expectState({ coins: -2, vigour: 6 });
  for (const [path, value, expected] of [
    ['/vigour', -50, { coins: -2, vigour: 0 }],
    ['/coins', 1, { coins: -1 }],
    ['/coins', -5, { coins: -1 }],
    ['/coins', 4, { coins: 3 }],
  ]) {
    await play(path, value);
    await expectState(expected);
  }
});

test('what a button changes after the model has failed outlasts leaving the chat at once', async () => {
  const other = await tavern.addChat(['Elsewhere.']);
  const home = await tavern.openChat([], { character: ferry });
  await answer('Allow');
  tavern.model.reply(delta('/vigour', -5));
  await tavern.send('Row.');
  tavern.model.reply('', { status: 500 });
  await tavern.send('Again.');
  await tavern.page.route('**/api/chats/save', (route) => route.abort());
  await tavern.page.getByRole('button', { name: 'Rest at the oars' }).click();
  await eventually(async () => assert.ok((await state()).vigour > 5));
  const rested = await state();
  await tavern.switchTo(other);
  await tavern.switchTo(home);
  await tavern.page.unrouteAll({ behavior: 'wait' });
  await expectState(rested);
  tavern.errors.length = 0;
});

test('turns played with the review unanswered or denied count once it is allowed', async () => {
  await tavern.openChat([], { character: ferry });
  tavern.model.reply(delta('/coins', 1));
  await tavern.send('One.');
  await answer('Deny');
  tavern.model.reply(delta('/coins', 10));
  await tavern.send('Two.');
  assert.equal(await state(), undefined);
  await answer('Denied. Change…');
  await answer('Allow');
  await expectText(bar('coins'), '14');
  await tavern.page.evaluate(() => SillyTavern.getContext().deleteMessage(2));
  await expectText(area(), /What the deleted messages changed still counts/);
  await expectState({ coins: 14 });
  await answer('Take it back');
  await expectState({ coins: 13 });
});

test('listeners change the result, scripts share events and globals, and one that throws fails alone', async () => {
  const character = withScripts(
    {
      Toll: `$(async () => {
        await waitGlobalInitialized('Mvu');
        eventOn(Mvu.events.VARIABLE_INITIALIZED, (table, swipe) => (table.stat_data.coins += 100 * (swipe + 1)));
        eventOn(Mvu.events.VARIABLE_UPDATE_ENDED, async (table, before) => (table.stat_data.gained = table.stat_data.coins - before.stat_data.coins));
        eventOn(tavern_events.WORLDINFO_UPDATED, () => {});
        initializeGlobal('Dice', { sides: 6, roll: (times) => times * 4 });
      });`,
      Count: `eventOnButton('Count', async () => {
        await waitGlobalInitialized('Dice');
        const parsed = await Mvu.parseMessage("_.add('coins', 7);", Mvu.getMvuData({ type: 'message' }));
        await eventEmit('counted', Dice.sides, await Dice.roll(2), parsed.stat_data.gained);
        insertOrAssignVariables({ presses: 1 }, { type: 'script' });
      });`,
      Painter: `$(() => paint());`,
    },
    {
      alternateGreetings: ['Another dawn.'],
      greeting: fence(
        'js',
        `root.append('Listening'); eventOn('counted', (...all) => console.log('heard', all.join()));`,
      ),
    },
  );
  const { avatar } = await tavern.openChat([], { character });
  await answer('Allow');
  await expectText(tavern.page.locator('.ember-panel .app', { hasText: 'Painter' }), /paint is not defined/);
  await eventually(async () =>
    assert.deepEqual(
      (await tavern.messages())[0].variables?.map(({ stat_data }) => stat_data.coins),
      [103, 203],
    ),
  );
  await tavern.app(0).getByText('Listening').waitFor();
  await tavern.page.getByRole('button', { name: 'Count', exact: true }).click();
  assert.equal(await logged(tavern, 'heard'), 'heard 6,8,7');
  await eventually(() =>
    assert.deepEqual(Object.values(storedForCard(tavern, avatar).scripts), [{ '["presses"]': '1' }]),
  );

  tavern.model.reply(delta('/coins', 2));
  await tavern.send('On.');
  await expectState({ coins: 105, gained: 2 });
});

test('in a group each reply is counted once', async () => {
  await tavern.openGroup(['The ferry waits.'], {
    members: [ferry, { name: 'Birch' }],
    group: { activation_strategy: 1 },
  });
  await answer('Allow');
  await expectState({ coins: 3 });
  for (const coins of [1, 10]) tavern.model.reply(delta('/coins', coins));
  await tavern.send('Both of you.');
  await expectState({ coins: 14 });
});

test("a branch keeps its chat's standing rules, and a character's hold in any chat", async () => {
  const asking = (call) =>
    fence('js', `root.append('Ready'); ${call}.then(() => console.log('done ${call.slice(6, 11)}'));`);
  const [inject, read] = [asking("ember.inject({ content: 'x' })"), asking('ember.state.read()')];
  const always = (index, name) => tavern.block(index).getByRole('button', { name }).click();
  const where = await tavern.openChat([inject, read]);
  await always(1, 'Always for this character');
  await always(0, 'Always in this chat');
  await logged(tavern, 'done state');
  tavern.logs.length = 0;
  await tavern.command('/branch-create 1');
  await logged(tavern, 'done injec');
  tavern.logs.length = 0;
  await tavern.openChat([inject, read], { beside: where, metadata: { main_chat: where.chat } });
  await logged(tavern, 'done state');
  await tavern.block(0).getByRole('button', { name: 'Allow', exact: true }).waitFor();
});
