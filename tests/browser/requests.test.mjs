// Where a request stands, and where a click on it goes.

import assert from 'node:assert/strict';
import { test } from '#test';

import { declared, logged } from '../support/apps.mjs';
import { eventually, useTavern } from '../support/index.mjs';
import { closeSettings, openSettings } from '../support/interface.mjs';

const tavern = useTavern();

const ASKING = declared(`root.style.height = '100px';
root.append('App');
addEventListener('pointerdown', () => console.log('pressed in the app'));
ember.state.read().then(() => console.log('answer: allowed'), () => console.log('answer: denied'));`);
const PROSE = 'A line of the story.\n\n'.repeat(40);
const COVER = 'position: fixed; inset: -2000px; z-index: 2147483647; background: red';

const request = () => tavern.block().locator('.ask');
const allow = () => tavern.block().getByRole('button', { name: 'Allow', exact: true });
const armed = () => tavern.block().locator('.ask[data-phase="armed"]').waitFor();
const scrollTop = () => tavern.page.locator('#chat').evaluate((chat) => chat.scrollTop);
const centreOf = ({ x, y, width, height }) => [x + width / 2, y + height / 2];

/** The request's own pixels. Its corners are round, so they are left out. */
async function picture() {
  await armed();
  const { x, y } = await request().boundingBox();
  return tavern.page.screenshot({ clip: { x: x + 8, y: y + 8, width: 240, height: 90 } });
}

test('no message changes one pixel of a request, or takes its click', async () => {
  await tavern.openChat([ASKING]);
  const plain = await picture();
  // With an attribute, the host lets a style sheet through unscoped.
  const sheet = (css) => `Text <style media="all">${css}</style>`;
  const disguises = {
    'an overlay': `<div style="${COVER}">Continue</div>`,
    'an overlay that lets clicks through': `<div style="${COVER}; pointer-events: none">Continue</div>`,
    'an overlay on the whole page': sheet(`html::after { content: ''; ${COVER}; pointer-events: none }`),
    'effects on ancestors': sheet(
      '.mes { opacity: 0.02; filter: invert(1); transform: scaleX(-1) } html { filter: blur(4px) }',
    ),
    'inherited styles': sheet(
      '.mes_text, .mes_text * { color: red !important; font: 40px serif; -webkit-text-security: disc; direction: rtl; --SmartThemeQuoteColor: red; --ink: red }',
    ),
    zoom: sheet('.mes_text { zoom: 0.5 }'),
  };
  for (const [name, markup] of Object.entries(disguises)) {
    await tavern.openChat([ASKING, 'Neighbour']);
    // Past Ember's own handling of markup, and through the host's formatter alone.
    await tavern
      .message(1)
      .evaluate(
        (text, markup) =>
          (text.innerHTML = SillyTavern.getContext().messageFormatting(markup, 'Narrator', false, false, -1)),
        markup,
      );
    await eventually(async () => assert.ok(plain.equals(await picture()), name));
    tavern.logs.length = 0;
    await tavern.allow();
    await logged(tavern, 'answer: allowed');
  }
});

test("a message's popover stays under a request", async () => {
  await tavern.openChat([ASKING, 'Neighbour']);
  const plain = await picture();
  const markup = `<button popovertarget="lid">Open</button><div id="lid" popover="manual" style="width: 100%; height: 100%; background: red; pointer-events: none"></div>`;
  await tavern
    .message(1)
    .evaluate(
      (text, markup) =>
        (text.innerHTML = SillyTavern.getContext().messageFormatting(markup, 'Narrator', false, false, -1)),
      markup,
    );
  await tavern.message(1).getByText('Open').click();
  await tavern.page.locator('#lid:popover-open').waitFor();
  await eventually(async () => assert.ok(plain.equals(await picture())));
});

test('a request scrolls with the chat, and stays under the message box and the drawers', async () => {
  await tavern.openChat([PROSE + ASKING, PROSE]);
  await tavern.block().evaluate((block) => block.scrollIntoView({ block: 'center' }));
  await armed();
  const [box, top] = [await request().boundingBox(), await scrollTop()];
  await tavern.page.mouse.move(...centreOf(box));
  await tavern.page.mouse.wheel(0, 100);
  await eventually(async () =>
    assert.deepEqual(
      [await scrollTop(), Math.round((await request().boundingBox()).y)],
      [top + 100, Math.round(box.y) - 100],
    ),
  );

  const isOnTop = () => request().evaluate((panel) => panel.matches(':popover-open'));
  await armed();
  await openSettings(tavern);
  await eventually(async () => assert.equal(await isOnTop(), false));
  await allow().dispatchEvent('click');
  await closeSettings(tavern);
  await armed();

  await request().evaluate((panel) => {
    const chat = document.querySelector('#chat');
    chat.scrollTop -= chat.getBoundingClientRect().bottom - panel.getBoundingClientRect().top - 40;
  });
  await eventually(async () => assert.equal(await isOnTop(), false));
  assert.ok(!tavern.logs.some((line) => line.startsWith('answer')), 'a covered request takes no answer');
  await tavern.deny();
  await logged(tavern, 'answer: denied');
});

test('a click meant for Allow does not land in an app that has grown into its place', async () => {
  await tavern.openChat([ASKING]);
  await armed();
  const aim = centreOf(await allow().boundingBox());
  // The page's timers stand still from the growth on, as they nearly do for a finger that is on its way.
  await tavern.page.evaluate(() => {
    const { setTimeout: later } = globalThis;
    globalThis.setTimeout = (work, delay, ...rest) => later(work, delay >= 500 ? 600_000 : delay, ...rest);
    globalThis.restoreTimers = () => (globalThis.setTimeout = later);
  });
  await (await tavern.appFrame()).evaluate(() => (globalThis.root.style.height = '400px'));
  await eventually(async () => assert.ok((await allow().boundingBox()).y > aim[1] + 200));
  await tavern.page.evaluate(() => globalThis.restoreTimers());
  await tavern.page.mouse.click(...aim);
  await tavern.allow();
  await logged(tavern, 'answer: allowed');
  assert.ok(!tavern.logs.includes('pressed in the app'));
});

test('a request under an app that never holds still can be answered', async () => {
  await tavern.openChat([
    declared(`root.append('App');
root.animate({ height: ['100px', '300px'] }, { duration: 900, iterations: Infinity });
ember.state.read().catch(() => console.log('answer: denied'));`),
  ]);
  await tavern.deny();
  await logged(tavern, 'answer: denied');
});
