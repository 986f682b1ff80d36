// SillyTavern alone and with Ember, each with a server and a browser of its own.

import { setTimeout as sleep } from 'node:timers/promises';

import { Problem } from '../lib/shell.mjs';
import { Chromium } from './chromium.mjs';
import * as inPage from './in-page.mjs';

class Side {
  #first;

  constructor(tavern) {
    this.tavern = tavern;
  }

  async launch(flags = []) {
    await this.close();
    this.browser = await new Chromium().open(this.tavern.url, inPage.instrument, flags);
    await sleep(1000);
    await this.browser.evaluate(inPage.whenReady);
  }

  async close() {
    await this.browser?.close();
    this.browser = undefined;
  }

  /** Opens a new chat with all its messages drawn. */
  async open(messages) {
    const where = await this.tavern.addChat(messages, { beside: this.#first });
    this.#first ??= where;
    return this.openChat(where, 0);
  }

  /**
   * Draws the last `shown` messages, or all for 0. `processor` counts until the page's `untilDone`
   * has ended and the browser has gone quiet.
   */
  async openChat(where, shown, untilDone) {
    await this.browser.evaluate(inPage.closeChat, where, shown);
    const before = await this.untilQuiet();
    const result = await this.browser.evaluate(inPage.openChat, where);
    if (untilDone) await this.browser.evaluate(untilDone);
    return { ...result, processor: (await this.untilQuiet()) - before };
  }

  /** So that what it still has to do stays out of the other side's turn. Gives the processor time by then. */
  async untilQuiet() {
    for (let waited = 0; waited < 200; waited++) {
      const before = await this.browser.processorTime();
      await sleep(300);
      const now = await this.browser.processorTime();
      if (now - before < 30) return now;
    }
    throw new Problem('The browser was still busy after a minute.');
  }

  /** What `work` gives, with the milliseconds that it has cost the page's thread and all processes. */
  async costOf(work) {
    const times = () => Promise.all([this.browser.mainThreadTime(), this.browser.processorTime()]);
    const before = await times();
    const result = await work();
    const after = await times();
    return { result, thread: after[0] - before[0], processor: after[1] - before[1] };
  }
}

export class Sides {
  both = [];

  async start() {
    const { Tavern } = await import('../../tests/support/tavern.mjs');
    for (const ember of [false, true]) {
      const side = new Side(new Tavern({ ember, browser: false, allExtensions: true }));
      this.both.push(side);
      await side.tavern.start();
      await side.launch();
    }
    [this.alone, this.ember] = this.both;
  }

  async stop() {
    for (const side of this.both) await Promise.all([side.close(), side.tavern.stop()]);
  }

  /** Pairs of `memory`. One fresh browser at a time, because two would share their program's pages. */
  async memoryAfter(work) {
    for (const side of this.both) await side.close();
    const pairs = await this.pairs(3, async (side) => {
      await side.launch();
      await work(side);
      await sleep(2000);
      const memory = await side.browser.memory();
      await side.close();
      return { memory };
    });
    for (const side of this.both) await side.launch();
    return pairs;
  }

  /** Takes turns between the sides, and changes who goes first, so that both meet the same noise. */
  async pairs(count, measure) {
    const pairs = [];
    for (let turn = 0; turn < count; turn++) {
      const pair = [];
      for (const index of turn % 2 ? [1, 0] : [0, 1]) pair[index] = await measure(this.both[index]);
      pairs.push(pair);
    }
    return pairs;
  }
}
