import assert from 'node:assert/strict';
import { test } from '#test';

import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();
const { web } = tavern;

/** Opens an app that has been allowed to contact the mock web, and gives its frame. */
async function connectedApp() {
  const hello = web.route('/hello', { body: 'Connected' });
  await tavern.openChat(fence('js', `root.textContent = await (await fetch('${hello}')).text();`));
  await tavern.allow();
  await expectText(tavern.app().locator('#root'), 'Connected');
  web.requests.length = 0;
  return tavern.appFrame();
}

test('an app reads a JSON API once the origin is allowed, with no cookie or referrer', async () => {
  const url = web.route('/moon', { json: { phase: 'waxing' } });
  await tavern.context.addCookies([{ name: 'session', value: 'secret', url }]);
  await tavern.openChat(fence('js', `root.textContent = (await (await fetch('${url}')).json()).phase;`));
  await expectText(
    tavern
      .block()
      .getByText(/api\.example\.com/)
      .first(),
    /api\.example\.com/,
  );
  assert.equal(web.connections, 0);
  await tavern.allow();
  await expectText(tavern.app().locator('#root'), 'waxing');
  assert.deepEqual(
    web.requests.map(({ headers }) => [headers.cookie, headers.referer]),
    [[undefined, undefined]],
  );
});

test('a denial rejects the fetch and sends nothing', async () => {
  const url = web.route('/moon', { json: {} });
  await tavern.openChat(fence('js', `root.textContent = await fetch('${url}').then(() => 'sent', () => 'refused');`));
  await tavern.deny();
  await expectText(tavern.app().locator('#root'), 'refused');
  assert.equal(web.connections, 0);
});

test('an origin first seen at run time asks then', async () => {
  const frame = await connectedApp();
  const answer = frame.evaluate(
    (url) => fetch(url).then((response) => response.text()),
    web.route('/late', { body: 'late' }, 'other.example.org'),
  );
  await tavern
    .block()
    .getByText(/other\.example\.org/)
    .first()
    .waitFor();
  assert.equal(web.requests.length, 0);
  await tavern.allow();
  assert.equal(await answer, 'late');
});

test('responses are right for empty statuses, HEAD, errors and binary bodies', async () => {
  const frame = await connectedApp();
  const bytes = Buffer.from([0, 255, 128, 10]);
  for (const [method, answer, expected] of [
    ['GET', { status: 204 }, { status: 204, ok: true, body: null }],
    ['GET', { status: 304 }, { status: 304, ok: false, body: null }],
    ['HEAD', { body: 'unseen' }, { status: 200, ok: true, body: null }],
    ['GET', { status: 500, body: '!' }, { status: 500, ok: false, body: [33] }],
    ['GET', { body: bytes }, { status: 200, ok: true, body: [...bytes] }],
  ]) {
    const url = web.route('/it', { ...answer, headers: { 'x-note': 'kept' } });
    const got = await frame.evaluate(
      async ([url, method]) => {
        const response = (await fetch(url, { method })).clone();
        const body = response.body && [...new Uint8Array(await response.arrayBuffer())];
        return {
          status: response.status,
          ok: response.ok,
          body,
          url: response.url,
          note: response.headers.get('x-note'),
        };
      },
      [url, method],
    );
    assert.deepEqual(got, { ...expected, url, note: 'kept' }, `${method} ${answer.status}`);
  }
});

test('every kind of body arrives with its content type', async () => {
  const frame = await connectedApp();
  await frame.evaluate(
    async (url) => {
      const form = new FormData();
      form.append('file', new Blob(['map']), 'map.txt');
      await fetch(url, { method: 'post', body: 'é', headers: { 'Content-Type': 'application/json' } });
      await fetch(new URL(url), { method: 'PUT', body: new URLSearchParams({ a: '1 2' }) });
      await fetch(url, { method: 'patch', body: new Blob(['blob'], { type: 'a/b' }) });
      await fetch(new Request(url, { method: 'DELETE', body: new Uint8Array([65]), headers: [['x-key', 'k']] }));
      await fetch(url, { method: 'POST', body: form });
    },
    web.route('/in', { status: 204 }),
  );
  const seen = web.requests.map(({ method, headers, body }) => [method, headers['content-type'], String(body)]);
  assert.deepEqual(seen.slice(0, 4), [
    ['POST', 'application/json', 'é'],
    ['PUT', 'application/x-www-form-urlencoded;charset=UTF-8', 'a=1+2'],
    ['PATCH', 'a/b', 'blob'],
    ['DELETE', undefined, 'A'],
  ]);
  assert.equal(web.requests[3].headers['x-key'], 'k');
  const form = await new Response(web.requests[4].body, { headers: { 'content-type': seen[4][1] } }).formData();
  assert.equal(await form.get('file').text(), 'map');
});

test('each refusal names its rule', async () => {
  const frame = await connectedApp();
  const url = web.route('/ok', { body: '' });
  for (const [address, init, rule] of [
    [`http://127.0.0.1:${web.port}/ok`, {}, /own host|loopback/],
    [`http://tavern.lan:${web.port}/ok`, {}, /local name/],
    [url.replace('//', '//me:secret@'), {}, /credentials/],
    [url.replace('http', 'ftp'), {}, /scheme/],
    ['/ok', {}, /address|URL/],
    [url, { method: 'OPTIONS' }, /method/],
    [url, { headers: { Cookie: 'a=1' } }, /cookie/i],
    [url, { method: 'POST', body: 'x'.repeat(1_000_001) }, /too large/],
    [web.route('/moved', { status: 302, headers: { location: url } }), {}, /redirect/],
    [web.route('/closed', { cors: false, body: '' }), {}, /CORS/],
    [web.route('/huge', { body: Buffer.alloc(12_000_001) }), {}, /too large/],
  ]) {
    assert.match(
      await frame.evaluate(
        ([address, init]) =>
          fetch(address, init).then(
            () => 'served',
            (error) => error.message,
          ),
        [address, init],
      ),
      rule,
    );
  }
  assert.deepEqual(
    web.requests.map(({ path }) => path),
    ['/moved', '/closed', '/huge'],
  );
});

test('aborting a request, or leaving the chat, ends it on the wire', async () => {
  const frame = await connectedApp();
  await frame.evaluate(
    (url) => {
      window.first = new AbortController();
      window.outcome = fetch(`${url}?1`, { signal: window.first.signal }).catch((error) => error.name);
      fetch(`${url}?2`).catch(() => {});
    },
    web.route('/slow', () => {}),
  );
  const aborted = () =>
    web.requests
      .filter((request) => request.aborted)
      .map(({ url }) => url)
      .sort();
  await eventually(() => assert.equal(web.requests.length, 2));
  assert.equal(await frame.evaluate(() => (window.first.abort(), window.outcome)), 'AbortError');
  await eventually(() => assert.deepEqual(aborted(), ['/slow?1']));
  await tavern.openChat('Elsewhere');
  await eventually(() => assert.deepEqual(aborted(), ['/slow?1', '/slow?2']), 5000);
});

test('XMLHttpRequest has the states, events and response types of the real one', async () => {
  const frame = await connectedApp();
  const urls = {
    json: web.route('/json', { json: { a: 'é' } }),
    feed: web.route('/feed', { type: 'application/rss+xml', body: '<rss><link>home</link></rss>' }),
    closed: web.route('/closed', { cors: false, body: '' }),
    slow: web.route('/slow', () => {}),
  };
  const observe = async (urls) => {
    const run = (url, { method = 'GET', body, abort, ...settings } = {}) =>
      new Promise((resolve) => {
        const request = new XMLHttpRequest();
        const events = [];
        request.onreadystatechange = () => events.push(request.readyState);
        for (const type of ['loadstart', 'load', 'error', 'abort', 'timeout'])
          request.addEventListener(type, () => events.push(type));
        request.onloadend = () => {
          const { status, response, responseURL } = request;
          const link = request.responseType === '' && request.responseXML?.querySelector('link').textContent;
          resolve({
            events,
            status,
            responseURL,
            link,
            type: request.getResponseHeader('Content-Type'),
            value: response?.byteLength ?? response?.size ?? response,
          });
        };
        request.open(method, url);
        Object.assign(request, settings).send(body);
        if (abort) request.abort();
      });
    return [
      await run(urls.json),
      await run(urls.json, { responseType: 'json', method: 'POST', body: 'hello' }),
      await run(urls.json, { responseType: 'arraybuffer' }),
      await run(urls.json, { responseType: 'blob' }),
      await run(urls.feed),
      await run(urls.closed),
      await run(urls.slow, { abort: true }),
      await run(urls.slow, { timeout: 100 }),
    ];
  };
  const brokered = await frame.evaluate(observe, urls);
  assert.equal(String(web.requests[1].body), 'hello');
  assert.deepEqual(brokered[1].value, { a: 'é' });
  assert.deepEqual(brokered, await tavern.page.evaluate(observe, urls));
});

test('data and blob addresses are read without asking', async () => {
  const source = `const blob = URL.createObjectURL(new Blob(['two']));
    root.textContent = await (await fetch('data:,one')).text() + await (await fetch(blob)).text();`;
  await tavern.openChat(fence('js', source));
  await expectText(tavern.app().locator('#root'), 'onetwo');
});
