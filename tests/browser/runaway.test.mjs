// Frames share the page's thread here, as they do on phones.

import assert from 'node:assert/strict';
import { test } from '#test';

import { buttons, declared, output, press } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { PATIENCE } from '../support/wait.mjs';

const tavern = useTavern({ browserArgs: ['--disable-site-isolation-trials'] });
const NEIGHBOUR = fence('js', buttons({ Ping: `'pong'` }));

async function expectNeighbour(index) {
  await press(tavern, 'Ping', index);
  await expectText(output(tavern, index), '"pong"');
}

test('a flood of calls is refused past its limit', async () => {
  const flood = `await ember.state.read();
const all = await Promise.allSettled(Array.from({ length: 2000 }, () => ember.state.read()));
root.append(all.find(({ reason }) => reason).reason.message);`;
  await tavern.openChat([declared(flood), NEIGHBOUR]);
  await tavern.allow(0);
  await expectText(tavern.app(0).locator('body'), /too many calls; the limit is 500 at once/);
  await expectNeighbour(1);
});

test('a flood that goes on stops its app alone, and a huge height is capped', async () => {
  const flood = `root.append('x'); setInterval(() => { for (let call = 0; call < 500; call++) ember.generate().catch(() => {}); }, 20);`;
  await tavern.openChat([
    fence('js', `root.style.height = '1e6px'; root.append('tall');`),
    fence('js', flood),
    NEIGHBOUR,
  ]);
  await tavern
    .block(1)
    .getByText('too many calls and log lines')
    .waitFor({ timeout: PATIENCE * 4 });
  await eventually(async () =>
    assert.equal(
      await tavern
        .block(0)
        .locator('iframe')
        .evaluate((frame) => frame.offsetHeight),
      20_000,
    ),
  );
  await expectNeighbour(2);
});

test('100,000 nested brackets or tags are refused', async () => {
  await tavern.openChat([
    fence('js', '('.repeat(100_000)),
    fence('html', `<p style="color:red">x</p>${'<div>'.repeat(100_000)}`),
    NEIGHBOUR,
  ]);
  await expectNeighbour(2);
  await tavern.block(0).scrollIntoViewIfNeeded();
  for (const index of [0, 1]) await expectText(tavern.block(index).locator('.panel > p'), /nest|deep/);
});

test('an app that froze the page is not started again unasked, and its neighbour is', async () => {
  const where = await tavern.addChat([fence('js', `console.log('freezing'); eval('for (;;);');`), NEIGHBOUR]);
  const frozen = tavern.page;
  const session = await tavern.context.newCDPSession(frozen);
  tavern.switchTo(where).catch(() => undefined);
  await eventually(() => assert.ok(tavern.logs.includes('freezing')));
  // As with the browser's "Exit page". A process that is left to spin may be given the next tab.
  session.send('Page.crash').catch(() => undefined);
  await frozen.waitForEvent('crash');
  await frozen.close();
  assert.deepEqual(tavern.errors.splice(0), ['The page crashed.']);
  await tavern.openPage();
  await tavern.switchTo(where);
  await tavern.block(0).getByText('The page froze while this app was running').waitFor();
  await expectNeighbour(1);
  await tavern.reload();
  await tavern.block(0).getByRole('button', { name: 'Run it anyway' }).waitFor();
  await expectNeighbour(1);
});
