import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from '#test';

import { writeArchive } from '../../scripts/lib/archive.mjs';
import { expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern({
  ember: false,
  waitForEmber: true,
  prepare(data) {
    fs.mkdirSync(data.path('extensions'), { recursive: true });
    execFileSync('tar', ['-xzf', writeArchive(data.folder), '-C', data.path('extensions')]);
  },
});

test('the release archive, unpacked into a fresh SillyTavern, draws a chart with no network', async () => {
  const elsewhere = [];
  tavern.page.on(
    'request',
    (request) => /^http/.test(request.url()) && !request.url().startsWith(tavern.url) && elsewhere.push(request.url()),
  );
  await tavern.openChat([
    fence(
      'js',
      `const canvas = root.appendChild(document.createElement('canvas'));
new Chart(canvas, { type: 'bar', data: { labels: ['Oats'], datasets: [{ data: [3], backgroundColor: '#f00' }] }, options: { animation: false } });
const [red] = canvas.getContext('2d').getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data;
root.append('Red: ' + red);`,
    ),
  ]);
  await expectText(tavern.app().locator('body'), 'Red: 255');
  assert.deepEqual(elsewhere, []);
});

test('the archive holds the licence of each library and each crate', () => {
  const inArchive = (file) => tavern.data.path('extensions/ember', file);
  const licences = fs
    .readdirSync(inArchive('ember-extension/libraries'), { recursive: true })
    .filter((file) => file.endsWith('LICENSE.txt'));
  const checksums = JSON.parse(
    fs.readFileSync(new URL('../../ember-page/src/libraries/checksums.json', import.meta.url), 'utf8'),
  );
  for (const release of Object.keys(checksums)) assert.ok(licences.includes(`${release}/LICENSE.txt`), release);
  const notices = fs.readFileSync(inArchive('THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const name of ['oxc_parser', 'html5ever', 'cssparser', 'serde_json'])
    assert.match(notices, new RegExp(`^${name} \\d`, 'm'));
});
