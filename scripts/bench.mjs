// npm run bench                      Ember beside SillyTavern alone, as ratios of medians
// npm run bench -- --runs 3 open     only those parts, with that many runs of each

import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';

import { Chromium } from './bench/chromium.mjs';
import * as content from './bench/content.mjs';
import * as inPage from './bench/in-page.mjs';
import { ensurePackages } from './lib/setup.mjs';
import { Problem, main } from './lib/shell.mjs';

const IDLE_MS = 4000;

let runs;
let seeds = 0;
/** SillyTavern alone, then with Ember. Each has a server and a browser of its own. */
const sides = [];

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const chatOf = (count, message) => Array.from({ length: count }, (_, index) => message(`${++seeds}`, index));

async function open(side, messages) {
  const where = await side.tavern.addChat(messages, { beside: side.first });
  side.first ??= where;
  return side.browser.evaluate(inPage.openChat, where);
}

/** Also waits for the browser to go quiet, so that what it still has to do stays out of the other side's turn. */
async function openAndSettle(side, messages) {
  const result = await open(side, messages);
  for (let waited = 0; waited < 40; waited++) {
    const before = await side.browser.processorTime();
    await sleep(500);
    if ((await side.browser.processorTime()) - before < 50) return result;
  }
  throw new Problem('The browser was still busy 20 s after a chat had opened.');
}

/** Takes turns between the sides, so that both meet the same noise. Gives each side's medians. */
async function compare(measure, count = runs) {
  const results = sides.map(() => []);
  for (let run = 0; run < count; run++) {
    for (const [index, side] of sides.entries()) results[index].push(await measure(side));
  }
  return results.map((all) =>
    Object.fromEntries(Object.keys(all[0]).map((name) => [name, median(all.map((each) => each[name]))])),
  );
}

function row(work, results, name, unit, target = '') {
  const [alone, ember] = results.map((each) => each[name]);
  console.log(
    `| ${work} | ${alone.toFixed(0)} ${unit} | ${ember.toFixed(0)} ${unit} | ${(ember / alone).toFixed(2)}× | ${target} |`,
  );
}

function note(work, figure, target = '') {
  console.log(`| ${work} | | ${figure} | | ${target} |`);
}

const parts = {
  async start() {
    const all = [];
    for (let run = 0; run < runs; run++) {
      await sides[1].browser.page('Page.reload');
      await sleep(1000);
      await sides[1].browser.evaluate(inPage.whenReady);
      all.push(await sides[1].browser.evaluate(inPage.startUp));
    }
    note('Code loaded at start, gzipped', `${(all[0].gzippedBytes / 1e6).toFixed(2)} MB`, '≤ 1.2 MB');
    note('From its arrival to `ready`', `${median(all.map(({ ready }) => ready)).toFixed(0)} ms`, '≤ 100 ms');
  },

  async open() {
    const results = await compare((side) => openAndSettle(side, chatOf(100, content.tinyApp)), runs * 2);
    row('Open 100 tiny apps', results, 'time', 'ms', '≤ 1.25×');
  },

  /** One fresh browser at a time, because two would share their program's pages. */
  async memory() {
    for (const side of sides) await side.browser.close();
    const results = await compare(
      async (side) => {
        await launch(side);
        await open(side, chatOf(100, content.tinyApp));
        await sleep(3000);
        const memory = await side.browser.memory();
        await side.browser.close();
        return { memory };
      },
      Math.min(runs, 3),
    );
    for (const side of sides) await launch(side);
    row("The browser's memory with 100 tiny apps", results, 'memory', 'MB', '≤ 1.1×');
  },

  async cards() {
    row(
      'Open 100 apps of 17 KB',
      await compare((side) => openAndSettle(side, chatOf(100, content.largeApp)), Math.min(runs, 3)),
      'time',
      'ms',
      '≤ 0.2×',
    );
  },

  async long() {
    row(
      'Open 1,000 tiny apps',
      await compare((side) => openAndSettle(side, chatOf(1000, content.tinyApp))),
      'time',
      'ms',
      '≤ the ratio for 100',
    );
    const { fromEnd, mostFrames, drift } = await sides[1].browser.evaluate(inPage.scrollThrough);
    note('Distance from the end after opening', `${fromEnd} px`, '0');
    note('Most live frames while scrolling through', mostFrames, 'bounded');
    note('Largest shift of what is in view', `${drift} px`, '0');
  },

  async stream() {
    for (const withBlock of [false, true]) {
      const results = await compare(async (side) => {
        await open(side, [content.sentence]);
        // Slow enough that both sides draw every chunk, and so do the same work.
        side.tavern.model.reply(content.longReply(++seeds, withBlock), { chunkSize: 1000, delay: 120 });
        const before = await side.browser.mainThreadTime();
        const wait = await side.browser.evaluate(inPage.generate);
        return { wait, time: (await side.browser.mainThreadTime()) - before };
      });
      row(`Main thread, streaming 50 KB ${withBlock ? 'with' : 'without'} a block`, results, 'time', 'ms', '≤ 1.05×');
      if (withBlock) row('From the last token to the drawn app or code', results, 'wait', 'ms');
    }
  },

  async idle() {
    for (const side of sides)
      await open(side, [...chatOf(100, content.animatedApp), ...chatOf(30, () => content.sentence)]);
    await sleep(5000);
    const results = await compare(async ({ browser }) => {
      const before = await browser.processorTime();
      await sleep(IDLE_MS);
      return { time: (await browser.processorTime()) - before };
    });
    row(`Processor in ${IDLE_MS / 1000} s with 100 animated apps off screen`, results, 'time', 'ms', '≤ 1.1×');
  },

  async sanitize() {
    const results = await compare(async (side) => {
      const cards = chatOf(100, content.staticCard);
      if (side === sides[0]) return { time: await side.browser.evaluate(inPage.purify, cards) };
      return { time: (await open(side, cards)).wasmTime };
    });
    row("100 static cards: DOMPurify, and all of Ember's Rust", results, 'time', 'ms', '≤ 0.67×');
  },
};

async function launch(side) {
  side.browser = await new Chromium().open(side.tavern.url, inPage.instrument);
  await sleep(1000);
  await side.browser.evaluate(inPage.whenReady);
}

await main(async () => {
  const { values, positionals } = parseArgs({
    options: { runs: { type: 'string', default: '5' } },
    allowPositionals: true,
  });
  const unknown = positionals.find((name) => !Object.hasOwn(parts, name));
  if (unknown) throw new Problem(`The benchmark has no part named ${unknown}. Use: ${Object.keys(parts).join(', ')}.`);
  runs = Number(values.runs);
  if (!Number.isInteger(runs) || runs < 1)
    throw new Problem(`--runs takes a whole number above zero, not ${values.runs}.`);
  await ensurePackages();
  const { Tavern } = await import('../tests/support/tavern.mjs');
  try {
    for (const ember of [false, true]) {
      const side = {
        tavern: new Tavern({
          ember,
          browser: false,
          allExtensions: true,
          settings: { power_user: { chat_truncation: 0 } },
        }),
      };
      sides.push(side);
      await side.tavern.start();
      await launch(side);
    }
    console.log(`${os.cpus().length} × ${os.cpus()[0].model}, medians of up to ${runs} runs\n`);
    console.log('| Work | Alone | With Ember | Ratio | Target |\n| --- | --- | --- | --- | --- |');
    for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) await parts[name]();
  } finally {
    for (const { browser, tavern } of sides) await Promise.all([browser?.close(), tavern.stop()]);
  }
});
