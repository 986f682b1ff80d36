import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';

import { root } from '../../scripts/lib/paths.mjs';
import { launchBrowser, watchErrors } from '../support/browser.mjs';
import { eventually, expectText } from '../support/index.mjs';
import { STARTUP, Tavern } from '../support/tavern.mjs';
import { PATIENCE } from '../support/wait.mjs';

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
  await tavern.allow(1, 2);
  await tavern.app(1, 2).getByRole('button', { name: 'Refill' }).click();
  await expectText(tavern.app(1, 2).locator('#oil'), 'Oil: 9 of 10');
  await expectText(tavern.app(0, 4).locator('#place'), 'The Last Lantern');
  await tavern.screenshot('gallery');

  await tavern.app(1, 4).getByRole('button', { name: 'Take the ferry' }).click();
  await tavern.allow(1, 4);
  await expectText(tavern.app(0, 6).locator('#place'), 'Black Mere');
  await tavern.allow(1, 6);
  await expectText(tavern.app(1, 6).locator('#root'), 'In your satchel: a tin ferry token');
  await tavern.app(2, 6).getByRole('button', { name: 'Enter the drowned chapel' }).waitFor();
  await tavern.screenshot('gallery-phone', { width: 390, theme: 'light' });

  await tavern.page.locator('.last_mes .swipe_right').click();
  await tavern.message(6).getByText('You come away with a fish hook').waitFor();
  await tavern.allow(1, 6);
  await expectText(tavern.app(1, 6).locator('#root'), 'In your satchel: a fish hook');
  assert.deepEqual(tavern.errors, []);
});
