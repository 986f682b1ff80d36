// A Chromium driven over its bare protocol.
//
// Playwright pauses every new frame to attach to it, which would be counted against Ember.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { ensureBrowser } from '../lib/setup.mjs';

const PATIENCE_MS = 150_000;
const FLAGS = [
  '--headless',
  '--remote-debugging-pipe',
  '--window-size=1280,1040',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ...'no-first-run no-proxy-server disable-gpu disable-quic disable-background-networking disable-component-update disable-sync'
    .split(' ')
    .map((flag) => `--${flag}`),
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

export class Chromium {
  #profile = fs.mkdtempSync(path.join(os.tmpdir(), 'ember-bench-'));
  #process;
  #exited;
  #waiting = new Map();
  #threads = new Map();
  #calls = 0;
  #session;

  /** `atStart` runs in the page before any of its scripts. */
  async open(url, atStart, flags) {
    this.#process = spawn(
      ensureBrowser('chromium'),
      [...FLAGS, ...flags, `--user-data-dir=${this.#profile}`, 'about:blank'],
      {
        stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
      },
    );
    this.#exited = once(this.#process, 'exit');
    let rest = '';
    this.#process.stdio[4].setEncoding('utf8').on('data', (chunk) => {
      const parts = (rest + chunk).split('\0');
      rest = parts.pop();
      for (const message of parts.map((part) => JSON.parse(part))) this.#waiting.get(message.id)?.(message);
    });
    const { targetId } = await this.#send('Target.createTarget', { url: 'about:blank' });
    this.#session = (await this.#send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
    await this.page('Page.enable');
    await this.page('Performance.enable', { timeDomain: 'threadTicks' });
    await this.page('Page.addScriptToEvaluateOnNewDocument', { source: `if (window === top) (${atStart})()` });
    await this.page('Page.navigate', { url });
    return this;
  }

  async close() {
    this.#send('Browser.close').catch(() => undefined);
    await this.#exited;
    fs.rmSync(this.#profile, { recursive: true, force: true, maxRetries: 5 });
  }

  page(method, params) {
    return this.#send(method, params, this.#session);
  }

  async evaluate(work, ...values) {
    const expression = `(${work})(...${JSON.stringify(values)})`;
    const { result, exceptionDetails } = await this.page('Runtime.evaluate', {
      expression,
      awaitPromise: true,
      returnByValue: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  /** Milliseconds that the page's main thread has worked. */
  async mainThreadTime() {
    const { metrics } = await this.page('Performance.getMetrics');
    return metrics.find(({ name }) => name === 'TaskDuration').value * 1000;
  }

  /** Milliseconds of processor time of all the browser's threads, past ones too. Linux counts these exactly. */
  async processorTime() {
    for (const { id } of await this.#processes()) {
      try {
        for (const thread of fs.readdirSync(`/proc/${id}/task`))
          this.#threads.set(thread, parseInt(fs.readFileSync(`/proc/${id}/task/${thread}/schedstat`, 'utf8')) / 1e6);
      } catch (error) {
        // It has just ended, and keeps the time that it had.
        if (!['ENOENT', 'ESRCH'].includes(error.code)) throw error;
      }
    }
    return [...this.#threads.values()].reduce((sum, time) => sum + time, 0);
  }

  /** Megabytes of all the browser's processes, with shared pages counted once. Needs Linux. */
  async memory() {
    await this.page('HeapProfiler.collectGarbage');
    const sizes = (await this.#processes()).map(
      ({ id }) => /^Pss:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${id}/smaps_rollup`, 'utf8'))[1],
    );
    return sizes.reduce((sum, size) => sum + size / 1024, 0);
  }

  /** Bytes of the page's JavaScript objects and of the browser's objects behind them, after a garbage collection. */
  async heap() {
    await this.page('HeapProfiler.collectGarbage');
    const { usedSize, embedderHeapUsedSize } = await this.page('Runtime.getHeapUsage');
    return usedSize + embedderHeapUsedSize;
  }

  async #processes() {
    return (await this.#send('SystemInfo.getProcessInfo')).processInfo;
  }

  async #send(method, params = {}, sessionId) {
    const id = ++this.#calls;
    this.#process.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    let timer;
    const { result, error } = await new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      timer = setTimeout(resolve, PATIENCE_MS, {
        error: { message: `no answer to ${JSON.stringify(params).slice(0, 80)}` },
      }).unref();
    });
    clearTimeout(timer);
    this.#waiting.delete(id);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
}
