// The loop guard, where frames share the page's thread as they do on a phone.

import assert from 'node:assert/strict';
import { test } from '#test';

import { isFirefox } from '../support/browser.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern({ browserArgs: ['--disable-site-isolation-trials'] });

const STOPPED = /stopped because a loop/;
const TICKING = fence(
  'js',
  `let ticks = 0;
setInterval(() => { for (let i = 0; i < 500; i++); root.textContent = ++ticks; }, 10);`,
);

for (const [kind, block] of Object.entries({
  'an endless loop': fence('js', 'while (true);'),
  'a loop that catches everything': fence('js', 'for (;;) try { for (;;); } catch { continue; } finally { continue; }'),
  'a loop that awaits nothing': fence('js', 'do await null; while (true);'),
  'a loop in a module': fence(
    'html',
    '<script type="module">for (const n of { [Symbol.iterator]: () => ({ next: () => ({}) }) });</script>',
  ),
  'a loop in a handler': fence('html', '<body onload="while (1 &lt; 2);"><script>0</script>'),
})) {
  test(`${kind} is stopped, and its neighbour goes on`, async () => {
    await tavern.openChat([TICKING, block]);
    await expectText(tavern.block(1).getByRole('status'), STOPPED);
    const ticks = async () => Number(await tavern.app(0).locator('body').innerText());
    const before = await ticks();
    await eventually(async () => assert.ok((await ticks()) > before + 5));
  });
}

test('a loop that lets the page breathe may run as long as it likes', async () => {
  await tavern.openChat([
    fence(
      'js',
      `root.textContent = 'working';
for (const end = Date.now() + 3000; Date.now() < end; await new Promise((next) => setTimeout(next))) {
  for (const pause = Date.now() + 50; Date.now() < pause; );
}
root.textContent = 'done';`,
    ),
  ]);
  await expectText(tavern.app().locator('body'), 'done');
});

test(
  'a job that a computer finishes is not stopped on a slow phone',
  { skip: isFirefox && 'Only Chromium can slow its processor.' },
  async () => {
    // The job is sized at full speed to take most of a second.
    await tavern.openChat([
      fence(
        'js',
        `function smooth(passes) {
  let map = Array.from({ length: 200 }, (_, y) => Array.from({ length: 200 }, (_, x) => (x * y) % 7));
  for (let pass = 0; pass < passes; pass++) {
    const next = [];
    for (const [y, row] of map.entries()) next.push(row.map((cell, x) => (cell + (map[y + 1]?.[x] ?? 0) + (row[x + 1] ?? 0)) % 7));
    map = next;
  }
}
let passes = 0;
for (const end = Date.now() + 800; Date.now() < end; passes += 10) smooth(10);
root.innerHTML = '<button>Generate</button>';
root.firstChild.onclick = () => setTimeout(() => { smooth(passes); root.textContent = 'done'; });`,
      ),
    ]);
    const generate = tavern.app().getByRole('button');
    await generate.waitFor();
    const processor = await tavern.context.newCDPSession(tavern.page);
    await processor.send('Emulation.setCPUThrottlingRate', { rate: 6 });
    try {
      await generate.click();
      await expectText(tavern.app().locator('body'), 'done');
    } finally {
      await processor.send('Emulation.setCPUThrottlingRate', { rate: 1 });
    }
  },
);

test('a job that was stopped finishes without the guard', async () => {
  // No job is too long for the guard on every machine, so this one lasts while its own text is guarded.
  await tavern.openChat([
    fence(
      'js',
      `const job = () => { while (String(job).includes('__ember' + 'Loop')); };\njob();\nroot.textContent = 'done';`,
    ),
  ]);
  await tavern.block().getByRole('button', { name: 'Run without the loop guard' }).click();
  await expectText(tavern.app().locator('body'), 'done');
});

test('code nested almost to the limit runs, and past it is refused with the reason', async () => {
  const nested = (open, close, depth) => `root.append(String(${open.repeat(depth)}1${close.repeat(depth)}).length);`;
  const deepest = [
    nested('(', ')', 195),
    nested('`${', '}`', 195),
    nested('(function(){return ', '})()', 95),
    nested('root.x=', '', 780),
    nested('', ' .toString()', 490),
    `${'if (!root); else '.repeat(390)}root.append(1);`,
  ];
  await tavern.openChat([fence('js', deepest.join('\n')), fence('js', nested('[', ']', 100_000))]);
  await expectText(tavern.app(0).locator('body'), '111111');
  await expectText(tavern.block(1).getByRole('status'), /nests too deeply/);
});
