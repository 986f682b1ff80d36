// Features at their usual size and at ten times that, against the same chat without Ember.

import { allowCard, script } from './campaign-card.mjs';
import { range, sentence } from './content.mjs';
import * as inPage from './in-page.mjs';
import { row } from './report.mjs';
import { greeting, output, template } from './templates.mjs';

const PERMISSIONS = ['host.page', 'host.chat.read', 'host.variables.read', 'host.variables.write'];
const MVU = "import 'https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js';";
const FOOTER = `const sign = (id) => retrieveDisplayedMessage(id).after('<p>' + getChatMessages(id)[0].message.length + ' letters</p>');
$(() => $('#chat > .mes').each((_, row) => void sign(Number(row.getAttribute('mesid')))));
eventOn(tavern_events.CHARACTER_MESSAGE_RENDERED, sign);`;

const talk = (length) => range(length).map((index) => (index % 2 ? { user: 'On.' } : sentence.repeat(4)));
const withScript = (content) => ({ extensions: { tavern_helper: { scripts: [script('Script', content)] } } });

/** Each gives a chat for a factor and a side, with the reply to it and a check that the feature has worked. */
const features = {
  tracker: (factor) => {
    const parts = [{ name: 'Trust', kind: 'number' }];
    const fields = range(4 * factor - 2).map((n) => ({ name: `Gauge ${n}`, kind: 'meter', min: 0, max: 999 }));
    const setup = { fields: [...fields, { name: 'People', kind: 'people', parts }] };
    const lines = range(10 * factor).map((n) => `Person ${n}/Trust: +1`);
    return {
      name: `A tracker with ${4 * factor} fields and ${10 * factor} people, in ${200 * factor} messages`,
      messages: talk(200 * factor),
      metadata: { ember: { version: 2, entries: { tracker: { json: JSON.stringify(setup), at: 1 } } } },
      reply: `${sentence}\n<TrackerUpdate>\n${lines.join('\n')}\n</TrackerUpdate>`,
      hasWorked: () => document.querySelector('.ember-tracker')?.textContent.includes('Person 9'),
    };
  },
  variables: (factor) => {
    const things = Object.fromEntries(range(100 * factor).map((n) => [`物${n}`, { count: 0, note: sentence }]));
    return {
      name: `${100 * factor} variables without a schema, and ${20 * factor} commands`,
      messages: [
        { mes: sentence, variables: [{ stat_data: things, schema: {}, initialized_lorebooks: {} }] },
        ...talk(9),
      ],
      character: withScript(MVU),
      reply: `${sentence}\n<UpdateVariable>${range(20 * factor)
        .map((n) => `_.add('物${n}.count', 1);`)
        .join('\n')}</UpdateVariable>`,
      hasWorked: () => SillyTavern.getContext().chat.at(-1).variables[0].stat_data.物9.count > 1,
    };
  },
  standIn: (factor) => ({
    name: `A script that adds to each of ${30 * factor} messages`,
    messages: talk(30 * factor),
    shown: 0,
    untilOpen: async () => {
      while (globalThis.Ember && document.querySelector('#chat > .mes:not(:has(.ember-piece))'))
        await new Promise((resolve) => setTimeout(resolve, 300));
    },
    character: withScript(FOOTER),
    reply: sentence,
    hasWorked: () => document.querySelector('.last_mes .ember-piece') !== null,
  }),
  templates: (factor, hasEmber) => ({
    name: `${50 * factor} templates`,
    messages: [greeting],
    character: {
      lorebook: range(50 * factor).map((n) => ({
        comment: `Entry ${n}`,
        constant: true,
        position: 1,
        content: (hasEmber ? template : output)(n % 100),
      })),
    },
    reply: sentence,
    prompted: /Islander \d+ is warm/,
  }),
};

export async function tenfold(sides, runs) {
  for (const [id, feature] of Object.entries(features)) {
    for (const factor of [1, 10]) {
      const { name, reply, hasWorked, prompted, untilOpen, shown = 100 } = feature(factor, true);
      const chats = new Map();
      for (const side of sides.both) {
        const { messages, character, metadata } = feature(factor, side === sides.ember);
        chats.set(
          side,
          await side.tavern.addChat(messages, { metadata, character: { ...character, id: `${id}-${factor}` } }),
        );
        await allowCard(side, chats.get(side), PERMISSIONS);
      }
      const opened = await sides.pairs(runs, (side) => side.openChat(chats.get(side), shown, untilOpen));
      row(`${name}: opening`, opened, 'processor', 'ms');
      const turns = await sides.pairs(runs, (side) =>
        side.costOf(async () => {
          side.tavern.model.reply(reply, { chunkSize: Math.ceil(reply.length / 20), delay: 50 });
          await side.browser.evaluate(inPage.generate);
          await side.untilQuiet();
        }),
      );
      row('… a turn', turns, 'processor', 'ms');
      const { browser, tavern } = sides.ember;
      if (!(prompted?.test(JSON.stringify(tavern.model.lastPrompt)) ?? (await browser.evaluate(hasWorked))))
        throw new Error(`${name}: it has not worked.`);
    }
  }
}
