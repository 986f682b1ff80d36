// What the benchmark measures on chats without a card.

import { setTimeout as sleep } from 'node:timers/promises';

import * as content from './content.mjs';
import * as inPage from './in-page.mjs';
import { median, note, row } from './report.mjs';

export const IDLE_MS = 3000;

let seeds = 0;
const chatOf = (count, message) => Array.from({ length: count }, (_, index) => message(`${++seeds}`, index));

async function opening(sides, turns, work, count, message, target, processorTarget) {
  const pairs = await sides.pairs(turns, (side) => side.open(chatOf(count, message)));
  row(work, pairs, 'time', 'ms', target);
  row('… processor time', pairs, 'processor', 'ms', processorTarget);
}

export const parts = {
  async start({ ember: { browser } }) {
    const all = [];
    for (let run = 0; run < 3; run++) {
      await browser.page('Page.reload');
      await sleep(1000);
      await browser.evaluate(inPage.whenReady);
      all.push(await browser.evaluate(inPage.startUp));
    }
    note('Code loaded at start, gzipped', `${(all[0].gzippedBytes / 1e6).toFixed(2)} MB`, '≤ 1.6 MB');
    note('From its arrival to `ready`', `${median(all.map(({ ready }) => ready)).toFixed(0)} ms`, '≤ 100 ms');
  },

  open: (sides, runs) => opening(sides, runs * 3, 'Open 100 tiny apps', 100, content.tinyApp, '≤ 1.1×', '≤ 2.5×'),

  cards: (sides) => opening(sides, 3, 'Open 100 apps of 17 KB', 100, content.largeApp, '≤ 0.1×'),

  async long(sides, runs) {
    await opening(sides, runs, 'Open 1,000 tiny apps', 1000, content.tinyApp, '≤ 1.1×');
    const { fromEnd, mostFrames, drift } = await sides.ember.browser.evaluate(inPage.scrollThrough);
    note('Distance from the end after opening', `${fromEnd} px`, '0');
    note('Most live frames while scrolling', mostFrames, 'bounded');
    note('Largest shift of the text already in view, without scroll anchoring', `${drift} px`, '0');
  },

  async memory(sides) {
    const pairs = await sides.memoryAfter((side) => side.open(chatOf(100, content.tinyApp)));
    row("The browser's memory with 100 tiny apps", pairs, 'memory', 'MB', '≤ 1.1×');
  },

  async stream(sides, runs) {
    const pairs = await sides.pairs(Math.ceil(runs / 2) + 1, async (side) => {
      await side.open([content.sentence]);
      // Slow enough that both sides draw every chunk, and so do the same work.
      side.tavern.model.reply(content.longReply(++seeds), { chunkSize: 1000, delay: 120 });
      return side.costOf(() => side.browser.evaluate(inPage.generate));
    });
    row("The page's thread, streaming 50 KB that end in a 17 KB app", pairs, 'thread', 'ms', '≤ 1.05×');
  },

  async idle(sides, runs) {
    for (const side of sides.both)
      await side.open([...chatOf(100, content.animatedApp), ...chatOf(30, () => content.sentence)]);
    await sleep(3000);
    const pairs = await sides.pairs(runs, (side) => side.costOf(() => sleep(IDLE_MS)));
    row(`Processor in ${IDLE_MS / 1000} s with 100 animated apps off screen`, pairs, 'processor', 'ms', '≤ 1.1×');
  },

  async sanitize(sides, runs) {
    const pairs = await sides.pairs(runs, async (side) => {
      const cards = chatOf(100, content.staticCard);
      if (side === sides.alone) {
        const time = await side.browser.evaluate(inPage.purify, cards);
        return { cleaning: time, all: time };
      }
      const { scanTime, eventTime } = await side.open(cards);
      return { cleaning: eventTime, all: scanTime + eventTime };
    });
    row("Clean 100 static cards: DOMPurify, and Ember's runtime", pairs, 'cleaning', 'ms', '≤ 0.67×');
    row('… with finding and hashing them', pairs, 'all', 'ms');
  },

  async bubbles({ ember }, runs) {
    const pairs = [];
    for (let run = 0; run < runs; run++) {
      await ember.open([content.sentence]);
      const times = await ember.browser.evaluate(inPage.addBubbles, chatOf(40, content.bubble).join('\n\n'));
      pairs.push([{ time: Math.min(...times) }, { time: Math.max(...times) }]);
      await ember.untilQuiet();
    }
    row('40 scripted bubbles: the first in view, and the last', pairs, 'time', 'ms', '≤ 2×');
  },

  /** As on a phone, where frames run on the page's own thread. */
  async scroll({ ember }) {
    await ember.launch(['--disable-site-isolation-trials']);
    const costs = [];
    for (const app of [content.plainApp, content.vueApp]) {
      await ember.open(chatOf(100, app));
      await ember.browser.page('Emulation.setCPUThrottlingRate', { rate: 4 });
      costs.push(await ember.costOf(() => ember.browser.evaluate(inPage.scrollCountingStalls)));
      await ember.browser.page('Emulation.setCPUThrottlingRate', { rate: 1 });
    }
    await ember.launch();
    const [plain, vue] = costs;
    const figure = `${vue.result.stalls} (plain apps: ${plain.result.stalls})`;
    note('Stalls over 100 ms, scrolling through 100 Vue and Tailwind apps slowed 4×', figure, '≤ 9');
    const each = ({ thread, result }) => thread / result.started;
    note("… the page's thread for each app, against plain apps", `${(each(vue) / each(plain)).toFixed(2)}×`, '≤ 2×');
  },
};
