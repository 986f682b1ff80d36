// WebKitGTK, the engine of iPhones, driven over WebDriver. Playwright drives only its own build of it.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';

import { ensureBrowser } from '../../scripts/lib/setup.mjs';
import { LAN_HOST } from './browser.mjs';
import { eventually, STARTUP } from './wait.mjs';

export class WebKit {
  #home = fs.mkdtempSync(path.join(os.tmpdir(), 'ember-webkit-'));
  #proxy = http.createServer(forwardToLoopback);
  #children = [];
  #address;

  /** `args` are for WebKitGTK's MiniBrowser. */
  async start(args = []) {
    const screen = ['-displayfd', '1', '-screen', '0', '1280x1000x24', '-nolisten', 'tcp'];
    const [display] = await once(this.#spawn('xvfb', screen, ['ignore', 'pipe', 'ignore']).stdout, 'data');
    const proxy = `127.0.0.1:${await listen(this.#proxy)}`;
    const placeholder = http.createServer();
    const port = await listen(placeholder);
    await once(placeholder.close(), 'close');
    this.#spawn('webkit', [`--port=${port}`], 'ignore', {
      PATH: process.env.PATH,
      HOME: this.#home,
      DISPLAY: `:${String(display).trim()}`,
      WEBKIT_DISABLE_COMPOSITING_MODE: '1',
    });

    this.#address = `http://127.0.0.1:${port}`;
    await eventually(() => this.#send('GET', '/status'));
    const alwaysMatch = {
      'webkitgtk:browserOptions': { args: ['--automation', ...args] },
      proxy: { proxyType: 'manual', httpProxy: proxy, sslProxy: proxy, noProxy: ['127.0.0.1'] },
      timeouts: { script: STARTUP, pageLoad: STARTUP },
    };
    const { sessionId } = await this.#send('POST', '/session', { capabilities: { alwaysMatch } });
    this.#address += `/session/${sessionId}`;
    await this.#send('POST', '/window/rect', { width: 1280, height: 1000 });
    return this;
  }

  async stop() {
    await this.#send('DELETE', '').catch(() => undefined);
    for (const { child, exit } of this.#children.toReversed()) await (child.kill(), exit);
    this.#proxy.close().closeAllConnections();
    fs.rmSync(this.#home, { recursive: true, force: true, maxRetries: 5 });
  }

  goto(url) {
    return this.#send('POST', '/url', { url });
  }

  /** Like Playwright's, but it gives the frame no user activation. */
  evaluate(work, value = null) {
    return this.#send('POST', '/execute/sync', { script: `return (${work})(arguments[0])`, args: [value] });
  }

  /** Calls `work` with later commands going to the app inside `wrapper`, an element that `evaluate` gave. */
  async inApp(wrapper, work) {
    try {
      for (const id of [wrapper, 0]) await this.#send('POST', '/frame', { id });
      return await work();
    } finally {
      await this.#send('POST', '/frame', { id: null });
    }
  }

  click({ x, y }) {
    const actions = [
      { type: 'pointerMove', x: Math.round(x), y: Math.round(y) },
      { type: 'pointerDown', button: 0 },
      { type: 'pointerUp', button: 0 },
    ];
    return this.#send('POST', '/actions', { actions: [{ type: 'pointer', id: 'mouse', actions }] });
  }

  type(text, { delay }) {
    const actions = [...text].flatMap((value) => [
      { type: 'keyDown', value },
      { type: 'keyUp', value },
      { type: 'pause', duration: delay },
    ]);
    return this.#send('POST', '/actions', { actions: [{ type: 'key', id: 'keyboard', actions }] });
  }

  windows() {
    return this.#send('GET', '/window/handles');
  }

  #spawn(name, args, stdio, env) {
    const child = spawn(ensureBrowser(name), args, { stdio, env });
    this.#children.push({ child, exit: once(child, 'exit') });
    process.once('exit', () => child.kill());
    return child;
  }

  async #send(method, command, parameters) {
    const request = { method, body: JSON.stringify(parameters), signal: AbortSignal.timeout(STARTUP) };
    const { value } = await (await fetch(this.#address + command, request)).json();
    if (value?.error) throw new Error(`${command}: ${value.error}: ${value.message}`);
    return value;
  }
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** WebKitGTK cannot be told how to resolve names. As its proxy, this leads those of the tests to loopback, and no others anywhere. */
function forwardToLoopback(request, response) {
  const { hostname, port, pathname, search } = new URL(request.url);
  if (!port || (hostname !== LAN_HOST && !hostname.endsWith('.example.com'))) return response.writeHead(502).end();
  const { method, headers } = request;
  const onward = http.request({ host: '127.0.0.1', port, path: pathname + search, method, headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  request.pipe(onward.on('error', () => response.destroy()));
}
