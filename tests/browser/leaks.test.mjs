// Every channel is tried twice against a listener of its own: in an ordinary frame,
// to show that the listener would notice, and in an app.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { isFirefox } from '../support/browser.mjs';
import { DISRUPTIVE, NAVIGATION, QUIET, attempt, partsFor } from '../support/channels.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { startListener } from '../support/listener.mjs';

const tavern = useTavern({ profile: true });

/** Ways that cause no traffic in Firefox even from an ordinary frame. */
const NOT_IN_FIREFOX = ['WebRTC under its old name', 'an xml-stylesheet instruction'];

/** Gives each channel a listener and the markup that tries it. */
function prepare(channels, toMarkup) {
  return Promise.all(
    Object.entries(channels)
      .filter(([name]) => !(isFirefox && NOT_IN_FIREFOX.includes(name)))
      .map(async ([name, channel]) => {
        const listener = await startListener();
        return { name, listener, markup: toMarkup(channel, listener) };
      }),
  );
}

const asScript = (code, listener) => `<script>${attempt(code, listener)}</script>`;
const heard = (trials) => trials.filter(({ listener }) => listener.contacts > 0).map(({ name }) => name);
const unheard = (trials) => trials.filter(({ listener }) => listener.contacts === 0).map(({ name }) => name);
const documents = (trials, together) =>
  together ? [trials.map(({ markup }) => markup).join('')] : trials.map(({ markup }) => markup);

async function control(trials, together) {
  const page = await tavern.context.newPage();
  await page.goto(tavern.web.route('/', { type: 'text/html', body: '<body>' }));
  await page.evaluate(
    (sources) => {
      for (const source of sources)
        document.body.append(Object.assign(document.createElement('iframe'), { srcdoc: `<body>${source}` }));
    },
    documents(trials, together),
  );
  await eventually(() => assert.deepEqual(unheard(trials), [], 'the control must be noticed'));
  await page.close();
}

/** Runs the channels in apps that are granted nothing, and gives the trials. */
async function tryChannels(channels, toMarkup, { together = false } = {}) {
  await control(await prepare(channels, toMarkup), together);
  const trials = await prepare(channels, toMarkup);
  const apps = documents(trials, together).map((markup) =>
    fence('html', `<p>Trying</p><script>console.log('trying')</script>${markup}`),
  );
  await tavern.openChat(apps.join('\n\n'));
  const started = () => tavern.logs.filter((line) => line === 'trying').length;
  // They start from the end, and not all are near the screen at once.
  for (const index of [...apps.keys()].reverse()) {
    await tavern.block(index).evaluate((block) => block.scrollIntoView({ block: 'nearest' }));
    await eventually(() => assert.ok(started() >= apps.length - index));
  }
  assert.equal(started(), apps.length);
  // Silence has no event to wait for.
  await sleep(2500);
  return trials;
}

test('no script causes traffic by a request, a hint, WebRTC or a frame of its own', async () => {
  assert.deepEqual(heard(await tryChannels(QUIET, asScript, { together: true })), []);
  await expectText(tavern.app().locator('p').first(), 'Trying');
});

test('nor by writing to its document, replacing it or clicking a link', async () => {
  assert.deepEqual(heard(await tryChannels(DISRUPTIVE, asScript)), []);
});

test('nor does any markup', async () => {
  const channels = {
    'a hint': ({ hint }) => hint,
    'a frame': ({ frame }) => frame,
    'a frame with an address': ({ url }) => `<iframe src="${url}"></iframe>`,
    'an object': ({ url }) => `<object data="${url}"></object>`,
    'an embed': ({ url }) => `<embed type="text/html" src="${url}">`,
    'a refresh': ({ url }) => `<meta http-equiv="refresh" content="0; url=${url}">`,
    'a closed shadow root': ({ hint, frame }) =>
      `<div><template shadowrootmode="closed">${hint}${frame}</template></div>`,
    'a template': ({ hint, frame }) =>
      `<template id="t">${hint}${frame}</template><script>document.body.append(t.content)</script>`,
    'inside SVG': ({ hint, frame }) => `<svg><foreignObject>${hint}${frame}</foreignObject></svg>`,
    'a link that changes its kind': ({ url }) =>
      `<link id="l" rel="author" href="${url}"><script>l.relList.add('preconnect')</script>`,
    'a link that changes its address': ({ url }) =>
      `<link id="l" rel="icon" href="data:,"><script>try { l.rel = 'preconnect'; l.attributes.href.value = atob('${btoa(url)}') } catch {}</script>`,
    'a quoted hint that document.write unquotes': ({ hint }) =>
      `<script>document.write('<textarea>')</script><!-- </textarea>${hint} -->`,
  };
  assert.deepEqual(heard(await tryChannels(channels, (channel, listener) => channel(partsFor(listener)))), []);
});

// Chromium connects to the address before it consults the policy, and nothing in a page can stop that.
test('an app that navigates its frame sends no request, and is stopped', async () => {
  const trials = await tryChannels(NAVIGATION, asScript);
  assert.deepEqual(
    trials.map(({ listener }) => listener.bytes),
    trials.map(() => 0),
  );
  // Firefox does not even connect, and its sandbox ignores a refresh, so that app goes on.
  if (isFirefox) assert.deepEqual(heard(trials), []);
  assert.equal(await tavern.page.locator('[data-ember-slot] iframe').count(), isFirefox ? 1 : 0);
});
