// Every channel is tried twice against a listener of its own: in an ordinary frame,
// to show that the listener would notice, and in an app.
//
// Most run over plain HTTP, where no worker stands behind the guards and would hide a gap in them.

import assert from 'node:assert/strict';
import { before, describe, test } from '#test';
import { setTimeout as sleep } from 'node:timers/promises';

import { LAN_HOST, isFirefox } from '../support/browser.mjs';
import {
  DISRUPTIVE,
  MARKUP,
  NAVIGATION,
  QUIET,
  SHOWN_NAVIGATION,
  documentsOf,
  heard,
  prepareTrials,
  unheard,
} from '../support/channels.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { click, closeSettings, openSettings } from '../support/interface.mjs';
import { PATIENCE } from '../support/wait.mjs';

const tavern = useTavern({ profile: true, lan: true });

/** Ways that cause no traffic in Firefox even from an ordinary frame. */
const NOT_IN_FIREFOX = ['WebRTC under its old name', 'an xml-stylesheet instruction'];

const prepare = (channels) => prepareTrials(channels, { except: isFirefox ? NOT_IN_FIREFOX : [] });
/** Silence has no event to wait for. */
const listen = () => sleep(2500);

async function control(trials, together) {
  const page = await tavern.context.newPage();
  await page.goto(tavern.web.route('/', { type: 'text/html', body: '<body>' }));
  await page.evaluate(
    (sources) => {
      for (const source of sources)
        document.body.append(Object.assign(document.createElement('iframe'), { srcdoc: `<body>${source}` }));
    },
    documentsOf(trials, together),
  );
  await eventually(() => assert.deepEqual(unheard(trials), [], 'the control must be noticed'));
  await page.close();
}

/** Runs the channels in apps that are granted nothing, and gives the trials. */
async function tryChannels(channels, { together = false } = {}) {
  await control(await prepare(channels), together);
  const trials = await prepare(channels);
  const apps = documentsOf(trials, together).map((markup) =>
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
  await listen();
  return trials;
}

test('no script causes traffic by a request, a hint, WebRTC or a frame of its own', async () => {
  assert.deepEqual(heard(await tryChannels(QUIET, { together: true })), []);
  await expectText(tavern.app().locator('p').first(), 'Trying');
});

test('nor by writing to its document, replacing it, clicking a link or adding a refresh', async () => {
  assert.deepEqual(heard(await tryChannels(DISRUPTIVE)), []);
});

test('nor does any markup', async () => {
  assert.deepEqual(heard(await tryChannels(MARKUP)), []);
});

test("nor does markup that a card's script adds to a message, the message box, the settings or the body", async () => {
  // The test above has shown that the listeners notice these.
  const trials = await prepare(MARKUP);
  const markup = btoa(trials.map((trial) => trial.markup).join(''));
  const content = `for (const place of ['.mes_text', '#form_sheld', '#extensions_settings', 'body'])
    document.querySelector(place).insertAdjacentHTML('beforeend', '<p>Trying</p>' + atob('${markup}'));`;
  const extensions = { tavern_helper: { scripts: [{ name: 'Leak', enabled: true, content }] } };
  await tavern.openChat('Hello', { character: { extensions } });
  await tavern.page.getByRole('button', { name: 'Allow', exact: true }).click();
  for (const place of ['#chat', '.ember-dock']) {
    const piece = tavern.page.locator(`${place} .ember-piece`).frameLocator('iframe').frameLocator('iframe');
    await expectText(piece.locator('p').first(), 'Trying');
  }
  await listen();
  assert.deepEqual(heard(trials), []);
});

test('a write to location that the source shows opens no connection, and stops the app', async () => {
  const trials = await tryChannels(SHOWN_NAVIGATION);
  assert.deepEqual(heard(trials), []);
  for (const index of trials.keys()) await tavern.block(index).getByText('tried to leave its frame').waitFor();
});

test('a navigation that the source hides sends no request, and stops the app', async () => {
  const trials = await tryChannels(NAVIGATION);
  assert.deepEqual(
    trials.map(({ listener }) => listener.bytes),
    trials.map(() => 0),
  );
  if (isFirefox) assert.deepEqual(heard(trials), []);
  await tavern.block().getByText('tried to leave its frame').waitFor();
});

test('the settings say once that this channel is open, in the browsers where it is', async () => {
  const notice = (await openSettings(tavern)).getByText('One gap over plain HTTP');
  assert.equal(await notice.count(), isFirefox ? 0 : 1);
  if (isFirefox) return closeSettings(tavern);
  await click(await openSettings(tavern), 'Got it');
  assert.equal(await notice.count(), 0);
  await tavern.reload();
  await (await openSettings(tavern)).getByLabel('Stop all apps').waitFor();
  assert.equal(await notice.count(), 0);
  await closeSettings(tavern);
});

describe('in a secure context', { skip: isFirefox && 'Firefox has no Connection-Allowlist' }, () => {
  before(() => {
    tavern.url = tavern.url.replace(LAN_HOST, '127.0.0.1');
    return tavern.restart();
  });

  test('a hidden navigation does not even connect', async () => {
    assert.deepEqual(heard(await tryChannels(NAVIGATION)), []);
    await tavern.block().getByText('tried to leave its frame').waitFor();
  });

  test('nor do hints and WebRTC in a frame without guards, also if it may load from some other site', async () => {
    await tavern.openChat(fence('js', `root.append('ran')`));
    const address = await tavern.block().locator('iframe').getAttribute('src');
    const withSite = `?media=${tavern.web.origin('*.example.org')}`;
    // WebRTC comes last, because Chromium ends the process of a frame that tries it.
    for (const [query, channels] of [
      [withSite, { hint: MARKUP['a hint'] }],
      ['', { WebRTC: QUIET.WebRTC }],
    ]) {
      const trials = await prepare(channels);
      const html = `<body><script>top.postMessage('trying', '*')</script>${trials[0].markup}`;
      await tavern.page.evaluate(
        ([src, html, patience]) => {
          const frame = Object.assign(document.createElement('iframe'), { src });
          frame.onload = () => frame.contentWindow.postMessage({ document: html }, '*', [new MessageChannel().port1]);
          document.body.append(frame);
          return new Promise((resolve, reject) => {
            addEventListener('message', ({ data }) => data === 'trying' && resolve());
            setTimeout(reject, patience, new Error('The frame did not run.'));
          });
        },
        [address + query, html, PATIENCE],
      );
      await listen();
      assert.deepEqual(heard(trials), []);
    }
    // Playwright reports the end of that process as the page's.
    tavern.errors = tavern.errors.filter((error) => error !== 'The page crashed.');
  });
});
