// A running SillyTavern with Ember in WebKitGTK. A block is named by its place in the chat.

import assert from 'node:assert/strict';
import { after, before } from '#test';

import { Tavern } from './tavern.mjs';
import { eventually, STARTUP } from './wait.mjs';
import { WebKit } from './webdriver.mjs';

export function useWebKit(options) {
  const session = new WebKitSession(options);
  before(() => session.start());
  after(() => session.stop());
  return session;
}

export class WebKitSession {
  browser = new WebKit();
  #args;

  /** Takes the options of `Tavern`, whose `browserArgs` are here MiniBrowser's. */
  constructor({ browserArgs, ...options } = {}) {
    this.#args = browserArgs;
    /** Has the servers. Of its methods that need a page, those that only evaluate work. */
    this.tavern = new Tavern({ ...options, browser: false });
  }

  async start() {
    await Promise.all([this.tavern.start(), this.browser.start(this.#args)]);
    this.tavern.page = this.browser;
    await this.load();
  }

  async stop() {
    await this.browser.stop();
    this.tavern.page = undefined;
    await this.tavern.stop();
  }

  async load() {
    for (let tries = 0; !(await this.#loadHost()); tries++) assert.ok(tries < 3, 'SillyTavern itself does not start');
    const look = () => {
      const { eventSource, eventTypes, onlineStatus } = SillyTavern.getContext();
      return [eventSource.autoFireLastArgs.has(eventTypes.APP_READY), onlineStatus !== 'no_connection', Ember.phase];
    };
    await eventually(async () => assert.deepEqual(await this.browser.evaluate(look), [true, true, 'ready']), STARTUP);
  }

  /**
   * In about one load of twelve, WebKit leaves SillyTavern's modules half run at their top-level `await`.
   * That is before any extension is fetched, so no fault of Ember's can pass for it.
   */
  async #loadHost() {
    await this.browser.goto(this.tavern.url);
    const look = () => {
      if (document.querySelector('script[src*="/extensions/"]')) return { hasStarted: true };
      const [{ loadEventEnd }] = performance.getEntriesByType('navigation');
      try {
        SillyTavern.getContext();
      } catch (error) {
        const isStuck = /uninitialized variable/.test(error) && loadEventEnd && performance.now() - loadEventEnd > 5000;
        if (isStuck) return { hasStarted: false };
      }
      throw new Error('SillyTavern has loaded no extension yet');
    };
    return (await eventually(() => this.browser.evaluate(look), STARTUP)).hasStarted;
  }

  /** The element of a block. */
  block(index = 0) {
    return eventually(async () => {
      const find = (index) => document.querySelectorAll('#chat [data-ember-slot]')[index];
      return (await this.browser.evaluate(find, index)) ?? assert.fail(`there is no block ${index}`);
    });
  }

  /** The element of a block's wrapper frame, or null. */
  async wrapper(index) {
    return this.browser.evaluate((block) => block.shadowRoot.querySelector('iframe'), await this.block(index));
  }

  /** Evaluates in a block's app. */
  async inApp(index, work, value) {
    const wrapper = (await this.wrapper(index)) ?? assert.fail('the app is not running');
    return this.browser.inApp(wrapper, () => this.browser.evaluate(work, value));
  }

  /** Waits until an element of an app has a text that matches. */
  expectInApp(selector, expected, index) {
    const read = (selector) => document.querySelector(selector).textContent;
    return eventually(async () => assert.match(await this.inApp(index, read, selector), expected));
  }

  /** Waits until what Ember itself shows in a block matches. */
  expectInBlock(expected, index) {
    const read = (block) => block.shadowRoot.textContent;
    return eventually(async () => assert.match(await this.browser.evaluate(read, await this.block(index)), expected));
  }

  /** Clicks a button of an app, once its frame has grown to show it. */
  async press(label, index) {
    const findButton = (label) => {
      const button = [...document.querySelectorAll('button')].find(({ textContent }) => textContent === label);
      const { x, y, width, height, bottom } = button.getBoundingClientRect();
      if (Math.abs(innerHeight - document.documentElement.offsetHeight) > 1 || bottom > innerHeight)
        throw new Error('the frame does not fit its app yet');
      return { x: x + width / 2, y: y + height / 2 };
    };
    const inner = await eventually(() => this.inApp(index, findButton, label));
    const outer = await this.browser.evaluate(
      (frame) => frame.getBoundingClientRect().toJSON(),
      await this.wrapper(index),
    );
    await this.browser.click({ x: outer.x + inner.x, y: outer.y + inner.y });
  }

  /** Answers a block's request, once it takes an answer. */
  allow(index) {
    return this.#allowIn(() => this.block(index));
  }

  allowCard() {
    return this.#allowIn(() => this.browser.evaluate(() => document.querySelector('[data-ember-review]')));
  }

  async #allowIn(findBlock) {
    const findButton = (block) => {
      const button = [...block.shadowRoot.querySelectorAll('button')].find(
        ({ textContent }) => textContent === 'Allow',
      );
      if (button.matches(':disabled, [aria-disabled=true]')) throw new Error('the request takes no answer yet');
      const { x, y, width, height } = button.getBoundingClientRect();
      return { x: x + width / 2, y: y + height / 2 };
    };
    await this.browser.click(await eventually(async () => this.browser.evaluate(findButton, await findBlock())));
  }
}
