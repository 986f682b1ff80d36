// A card with variables, a shop and a listener, and a player for it. It starts with 100 gold, a purchase
// costs 4, and the listener counts a day for each update that changes the gold.

import assert from 'node:assert/strict';

import { eventually } from './wait.mjs';

const script = (name, content, buttons = []) => ({
  enabled: true,
  id: name,
  name,
  content,
  button: { enabled: true, buttons: buttons.map((name) => ({ name, visible: true })) },
});

const BAR = `<body><output></output><button>Buy here</button><script>
  const own = { type: 'message', message_id: getCurrentMessageId() };
  const draw = () => (document.querySelector('output').value = getVariables(own).stat_data.gold);
  eventOn(Mvu.events.VARIABLE_UPDATE_ENDED, draw);
  draw();
  document.querySelector('button').onclick = async () => {
    const table = Mvu.getMvuData(own);
    table.stat_data.gold -= 4;
    table.stat_data.bag.push('rope');
    await Mvu.replaceMvuData(table, own);
    draw();
  };
</script></body>`;

export const shop = {
  name: 'Shop',
  description: 'Purse: {{get_message_variable::stat_data.gold}}.',
  greeting: 'Welcome.',
  lorebook: [{ comment: '[initvar]', content: 'gold: 100\nday: 0\nluck: 0\nbag: []', disable: true }],
  regexScripts: [{ scriptName: 'Bar', findRegex: '<StatusPlaceHolderImpl/>', replaceString: `\`\`\`\n${BAR}\n\`\`\`` }],
  extensions: {
    tavern_helper: {
      scripts: [
        script('MVU', "import 'https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js';"),
        script(
          'Shop',
          `eventOn(Mvu.events.VARIABLE_UPDATE_ENDED, ({ stat_data: now }, { stat_data: before }) => {
            if (now.gold !== before.gold) now.day += 1;
          });
          eventOn(getButtonEvent('Buy'), () => {
            const latest = { type: 'message', message_id: 'latest' };
            const table = Mvu.getMvuData(latest);
            table.stat_data.gold -= 4;
            table.stat_data.bag.push('rope');
            return Mvu.replaceMvuData(table, latest);
          });`,
          ['Buy'],
        ),
      ],
    },
  },
};

export const gains = (gold) => `Time passes. <UpdateVariable>_.add('gold', ${gold});</UpdateVariable>`;

export class Shopper {
  constructor(tavern) {
    this.tavern = tavern;
  }

  get area() {
    return this.tavern.page.getByRole('region', { name: 'Card', exact: true });
  }

  async begin(character = shop, messages = []) {
    await this.tavern.openChat(messages, { character });
    await this.area.getByRole('button', { name: 'Allow', exact: true }).click();
    await this.expect({ gold: 100 });
  }

  async turn(reply, options) {
    this.tavern.model.reply(reply, options);
    await this.tavern.send('On.');
  }

  /** Runs what makes the host ask the model, and waits for that reply. */
  async generate(reply, start) {
    const asked = this.tavern.model.requests.length;
    this.tavern.model.reply(reply);
    await start();
    await eventually(() => assert.ok(this.tavern.model.requests.length > asked));
    await this.tavern.idle();
    await this.tavern.page.waitForFunction(() => SillyTavern.getContext().swipe.state() === 'none');
  }

  async swipe(direction) {
    await this.tavern.page.locator(`.last_mes .swipe_${direction}`).dispatchEvent('click');
    await this.tavern.page.waitForFunction(() => SillyTavern.getContext().swipe.state() === 'none');
  }

  async buy(button = this.tavern.page.getByRole('button', { name: 'Buy', exact: true })) {
    const { things } = await this.values();
    await button.click();
    await this.expect({ things: things + 1 });
  }

  async edit(index, from, to) {
    const message = this.tavern.page.locator(`.mes[mesid="${index}"]`);
    await message.locator('.mes_edit').dispatchEvent('click');
    const editor = message.locator('.edit_textarea');
    await editor.fill((await editor.inputValue()).replace(from, to));
    await message.locator('.mes_edit_done').dispatchEvent('click');
    await editor.waitFor({ state: 'detached' });
    await this.tavern.idle();
  }

  /** The present, from the last message that has variables. */
  async values() {
    const tables = (await this.tavern.messages()).map(
      ({ variables, swipe_id: swipe = 0 }) => variables?.[swipe]?.stat_data,
    );
    const { bag, ...numbers } = tables.findLast(Boolean) ?? {};
    return { ...numbers, things: bag?.length };
  }

  expect(expected, note) {
    return eventually(async () => {
      const values = await this.values();
      assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, values[name]])), expected, note);
    });
  }
}
