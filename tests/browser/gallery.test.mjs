import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from '#test';

import { root } from '../../scripts/lib/paths.mjs';
import { launchBrowser, watchErrors } from '../support/browser.mjs';
import { eventually, expectText } from '../support/index.mjs';
import { Tavern } from '../support/tavern.mjs';
import { PATIENCE, STARTUP } from '../support/wait.mjs';

/** Whether a canvas has a mostly opaque pixel of about this `r,g,b`. */
function hasInk(canvas, ink) {
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const wanted = ink.split(',').map(Number);
  const isInk = (at) => data[at + 3] > 150 && wanted.every((value, part) => Math.abs(data[at + part] - value) < 4);
  return data.some((_, at) => at % 4 === 0 && isInk(at));
}

test('npm start opens the gallery, and a choice makes the story go on', async (t) => {
  const data = fs.mkdtempSync(path.join(os.tmpdir(), 'ember-'));
  const demo = spawn(process.execPath, ['scripts/start.mjs', '--data', data], {
    cwd: root,
    env: { ...process.env, PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(demo, 'exit');
  const browser = await launchBrowser();
  t.after(async () => {
    await browser.close();
    demo.kill();
    await exited;
    fs.rmSync(data, { recursive: true });
  });
  let printed = '';
  demo.stdout.on('data', (text) => (printed += text));
  const address = await eventually(
    () => /http:\S+/.exec(printed)?.[0] ?? assert.fail(`No address in: ${printed}`),
    STARTUP,
  );

  // Only the harness's locators are used: the server is the one that a newcomer gets.
  const tavern = Object.assign(new Tavern(), {
    page: await browser.newPage({ viewport: { width: 1280, height: 1300 } }),
  });
  tavern.page.setDefaultTimeout(PATIENCE);
  await watchErrors(tavern.page, (error) => tavern.errors.push(error));
  await tavern.page.goto(address, { timeout: STARTUP });
  await tavern.block(0, 0).getByText('Eel pie').waitFor({ timeout: STARTUP });
  await tavern.app(0, 2).locator('canvas[width]').waitFor();
  for (const [theme, ink] of [
    ['light', '38,34,28'],
    ['dark', '220,220,210'],
  ]) {
    await tavern.setTheme(theme);
    await eventually(async () => assert.ok(await tavern.app(0, 2).locator('canvas').evaluate(hasInk, ink), theme));
  }
  await tavern.app(1, 2).getByRole('button', { name: 'Refill' }).click();
  await expectText(tavern.app(1, 2).locator('#oil'), 'Oil: 9 of 10');
  await expectText(tavern.app(0, 4).locator('#place'), 'The Last Lantern');
  await tavern.screenshot('gallery');

  await tavern.app(1, 4).getByRole('button', { name: 'Take the ferry' }).click();
  await tavern.block(1, 4).getByRole('button', { name: 'Always in this chat' }).click();
  await expectText(tavern.app(0, 6).locator('#place'), 'Black Mere');
  await expectText(tavern.app(1, 6).locator('#root'), 'In your satchel: a tin ferry token');
  await tavern.app(2, 6).getByRole('button', { name: 'Enter the drowned chapel' }).waitFor();
  await tavern.screenshot('gallery-phone', { width: 390, theme: 'light' });

  await tavern.page.locator('.last_mes .swipe_right').click();
  await tavern.message(6).getByText('You come away with a fish hook').waitFor();
  await expectText(tavern.app(1, 6).locator('#root'), 'In your satchel: a fish hook');
  assert.equal(await tavern.page.getByRole('group', { name: 'Request from an app' }).count(), 0);

  await tavern.idle();
  await tavern.page.locator('#rightNavDrawerIcon').click();
  await tavern.page.locator('#rm_button_characters').click();
  await tavern.page.locator('.character_select', { hasText: 'The Drowned Bell' }).click();
  await tavern.page.locator('#rightNavDrawerIcon').click();
  await tavern.page.locator('.ember-cards').getByRole('button', { name: 'Allow', exact: true }).click();
  await tavern.app(0, 0).getByRole('button', { name: 'Begin' }).click();
  await tavern.app(0, 2).getByText('Leap the waking stone').waitFor();
  const kit = tavern.page.locator('.ember-panel').frameLocator('iframe').frameLocator('iframe');
  await kit.getByRole('button', { name: 'Lore' }).click();
  await kit.getByText('2 of 5 discovered').waitFor();
  assert.deepEqual(tavern.errors, []);
});
