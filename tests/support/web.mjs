// "The internet" of a test: one loopback server that the browser knows under public-looking names.

import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';

const CORS = { 'access-control-allow-origin': '*', 'access-control-expose-headers': '*' };

export class MockWeb {
  /** `{method, host, path, url, headers, body, aborted}` for each request but CORS preflights. */
  requests = [];
  preflights = [];
  /** How many TCP connections were opened, with or without a request. */
  connections = 0;
  #routes = new Map();
  #server = http.createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));

  async start() {
    this.#server.on('connection', () => this.connections++);
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.port = this.#server.address().port;
  }

  /** Any name under example.com, example.net or example.org leads here. */
  origin(host = 'api.example.com') {
    return `http://${host}:${this.port}`;
  }

  /**
   * Serves `path` and gives its address. The answer is `{status, type, headers, body, json, cors}`,
   * a function from the recorded request to that, or a function that takes Node's response as its
   * second argument, writes to it and returns nothing.
   */
  route(path, answer, host) {
    this.#routes.set(path, answer);
    return this.origin(host) + path;
  }

  reset() {
    this.#server.closeAllConnections();
    this.#routes.clear();
    this.requests.length = this.preflights.length = this.connections = 0;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(request, response) {
    const { method, headers, url } = request;
    const { hostname, pathname } = new URL(url, `http://${headers.host}`);
    const seen = { method, host: hostname, path: pathname, url, headers, body: await buffer(request), aborted: false };
    if (method === 'OPTIONS') {
      this.preflights.push(seen);
      const allowed = {
        'access-control-allow-methods': '*',
        'access-control-allow-headers': headers['access-control-request-headers'] ?? '',
      };
      return response.writeHead(204, { ...CORS, ...allowed }).end();
    }
    this.requests.push(seen);
    response.on('close', () => (seen.aborted = !response.writableFinished));
    response.setHeaders(new Headers({ ...CORS, 'cache-control': 'no-store' }));

    const route = this.#routes.get(pathname) ?? { status: 404, body: 'Not found' };
    const answer = typeof route === 'function' ? await route(seen, response) : route;
    if (!answer || answer === response) return;
    if (answer.cors === false) for (const name of Object.keys(CORS)) response.removeHeader(name);
    const isJson = answer.json !== undefined;
    response.writeHead(answer.status ?? 200, {
      'content-type': answer.type ?? (isJson ? 'application/json' : 'text/plain'),
      ...answer.headers,
    });
    response.end(isJson ? JSON.stringify(answer.json) : answer.body);
  }
}
