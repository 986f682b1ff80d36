// A whole card's campaign, against the same chat with no status bar and no Ember.

import { setTimeout as sleep } from 'node:timers/promises';

import { addCampaign, reply } from './campaign-card.mjs';
import { range, sentence } from './content.mjs';
import * as inPage from './in-page.mjs';
import { IDLE_MS } from './parts.mjs';
import { median, note, row } from './report.mjs';

/** SillyTavern's default. */
const SHOWN = 100;

async function addBoth(sides, length) {
  const chats = new Map();
  for (const side of sides.both) chats.set(side, await addCampaign(side, side === sides.ember, length));
  return chats;
}

function turn(side, chat, pace) {
  side.tavern.model.reply(reply(), pace);
  return side.browser.evaluate(inPage.generate, chat.turn && ++chat.turn);
}

async function turns(sides, chats, runs, where) {
  const pairs = await sides.pairs(runs, async (side) => {
    const { result, ...cost } = await side.costOf(async () => {
      const result = await turn(side, chats.get(side), { chunkSize: 50, delay: 50 });
      await side.untilQuiet();
      return result;
    });
    return { ...cost, wait: side === sides.ember ? result.drawn : result.finished };
  });
  row(`A turn with a streamed reply ${where}, processor time`, pairs, 'processor', 'ms', '≤ 1.15×');
  row("… the page's thread", pairs, 'thread', 'ms');
  row('… from the last token: until the host has finished, and until the bar shows', pairs, 'wait', 'ms', '≤ 1.25×');
}

async function openAndPlay(sides, runs, length) {
  const [chats, count] = [await addBoth(sides, length), length.toLocaleString('en')];
  const opened = await sides.pairs(runs, (side) => side.openChat(chats.get(side), SHOWN));
  row(`Open a campaign of ${count} messages`, opened, 'time', 'ms', '≤ 1.25×');
  row('… processor time', opened, 'processor', 'ms');
  await turns(sides, chats, runs, `at ${count} messages`);
}

export const campaignParts = {
  campaign: (sides, runs) => openAndPlay(sides, runs, 2000),

  epic: (sides, runs) => openAndPlay(sides, runs, 5000),

  async rest(sides, runs) {
    for (const [side, chat] of await addBoth(sides, 2000)) await side.openChat(chat, SHOWN);
    const typed = await sides.pairs(runs, (side) =>
      side.costOf(async () => {
        await side.browser.evaluate(inPage.clearDraft);
        for (const key of sentence.slice(0, 30)) {
          await side.browser.page('Input.dispatchKeyEvent', { type: 'keyDown', key, text: key });
          await sleep(40);
        }
      }),
    );
    row("The page's thread, typing 30 keys in a campaign", typed, 'thread', 'ms', '≤ 1.05×');

    for (const side of sides.both) await side.browser.evaluate(inPage.clearDraft, true);
    await sleep(2000);
    const events = () => sides.ember.browser.evaluate(() => globalThis.bench.events);
    const before = await events();
    const idle = await sides.pairs(runs, (side) => side.costOf(() => sleep(IDLE_MS)));
    row(`… idling for ${IDLE_MS / 1000} s, processor time`, idle, 'processor', 'ms', '≤ 1.05×');
    note("… events in Ember's runtime meanwhile", (await events()) - before, '0');
  },

  async weight(sides) {
    const pairs = await sides.memoryAfter(async (side) =>
      side.openChat(await addCampaign(side, side === sides.ember, 2000), SHOWN),
    );
    row("The browser's memory with a campaign open", pairs, 'memory', 'MB', '≤ 1.15×');
  },

  /** From the tenth turn, by which all that is loaded once has been. */
  async growth(sides) {
    const growths = [];
    for (const [side, chat] of await addBoth(sides, 2)) {
      await side.openChat(chat, SHOWN);
      const heaps = [];
      for (const count of [10, 240]) {
        for (let done = 0; done < count; done++) await turn(side, chat, { chunkSize: 10_000 });
        await side.untilQuiet();
        heaps.push((await side.browser.heap()) + (await side.browser.evaluate(inPage.bindingBytes)));
      }
      growths.push((heaps[1] - heaps[0]) / 1e6);
    }
    const [without, ours] = growths;
    const figure = `${ours.toFixed(1)} MB against ${without.toFixed(1)} MB: ${(ours / without).toFixed(2)}×`;
    note("The growth of the page's heap and the binding's memory over 240 turns", figure, '≤ 2×');
  },

  /** The first edit gives the messages after it their steps, as if they had been played with Ember. */
  async edit(sides, runs) {
    const chats = await addBoth(sides, 2000);
    for (const [side, chat] of chats) await side.openChat(chat, SHOWN);
    const { ember } = sides;
    const edits = [];
    for (const amount of range(4)) {
      edits.push(await ember.browser.evaluate(inPage.editCommand, 999, amount + 2));
      await ember.untilQuiet();
    }
    const [first, ...later] = edits;
    const ms = (name) => `${median(later.map((each) => each[name])).toFixed(0)} ms`;
    note('Edit a command 1,000 messages back: the host waits', ms('waited'), 'at once');
    note('… until the present is right', ms('settled'), '≤ 1 s');
    note('… the first time, in a chat that was played with MVU', `${first.settled.toFixed(0)} ms`);
    await turns(sides, chats, runs, 'with 1,000 messages in the record');

    await ember.browser.evaluate(inPage.takeTraffic);
    const button = await ember.browser.evaluate(inPage.middleOfButton, 'Buy');
    for (let clicks = 0; clicks < 5; clicks++) {
      for (const type of ['mousePressed', 'mouseReleased'])
        await ember.browser.page('Input.dispatchMouseEvent', { type, ...button, button: 'left', clickCount: 1 });
      await sleep(400);
    }
    await sleep(IDLE_MS);
    await ember.untilQuiet();
    const { uploads, received } = await ember.browser.evaluate(inPage.takeTraffic);
    note('Five clicks in a shop there', `${uploads} upload, ${(received / 1000).toFixed(0)} KB received`, '1 upload');
  },
};
