// What an app saves as it goes away reaches the page.

import assert from 'node:assert/strict';
import { before, describe, test } from '#test';
import { setTimeout as sleep } from 'node:timers/promises';

import { logged, press } from '../support/apps.mjs';
import { isFirefox } from '../support/browser.mjs';
import { eventually, fence, useTavern } from '../support/index.mjs';

const SAVING = fence(
  'html',
  `<body onunload="save('attribute')"><button>Score</button><script>
function save(key) { localStorage.setItem(key, 'saved ' + key + ';'); }
onbeforeunload = ({ type }) => save(type);
document.addEventListener('visibilitychange', ({ type }) => document.hidden && save(type));
$(window).on('pagehide unload', ({ type }) => save(type));
addEventListener('pagehide', () => ember.state.write({ key: 'score', value: 'saved state;' }));
onload = () => setTimeout(() => console.log('playing'));
</script></body>`,
);
const SAVED = ['attribute', 'beforeunload', 'pagehide', 'state', 'unload', 'visibilitychange'];

/** Notes what the page's own listeners on ports receive, where a reload does not erase it. */
function recordArrivals() {
  const { set } = Object.getOwnPropertyDescriptor(MessagePort.prototype, 'onmessage');
  Object.defineProperty(MessagePort.prototype, 'onmessage', {
    set(listener) {
      set.call(this, (event) => {
        localStorage.arrived +=
          JSON.stringify(event.data)
            ?.match(/(?<=saved )\w+;/g)
            ?.join('') ?? '';
        listener(event);
      });
    },
  });
}

const THREADS = {
  'in a process of its own': ['--enable-features=DeprecateUnload'],
  'on the page’s thread': ['--disable-site-isolation-trials'],
};

for (const [where, browserArgs] of Object.entries(THREADS).slice(isFirefox ? 1 : 0)) {
  describe(`an app ${where} saves once from each handler`, () => {
    const tavern = useTavern({ browserArgs });
    before(() => tavern.page.evaluate(recordArrivals));

    for (const [when, leave] of Object.entries({
      'the chat is switched': () => tavern.openChat('Elsewhere'),
      'its message is swiped': () => tavern.page.locator('.last_mes .swipe_right').click(),
      'its message is edited': () => tavern.page.locator('.last_mes .mes_edit').click(),
      'it is scrolled far away': () => tavern.page.locator('#chat').evaluate((chat) => void (chat.scrollTop = 0)),
      // The old page lives until the new one arrives, and only in that time can it hear an app.
      'the player reloads the tab, and the server takes a moment': async () => {
        await press(tavern, 'Score');
        await tavern.page.route(tavern.url, (route) => sleep(1000).then(() => route.continue()), { times: 1 });
        await tavern.reload();
      },
    })) {
      test(`when ${when}`, async () => {
        await tavern.openChat(['A line.\n\n'.repeat(120), { user: 'Play' }, { swipes: [SAVING, 'Another reply'] }]);
        await tavern.block().scrollIntoViewIfNeeded();
        await logged(tavern, 'playing');
        await tavern.page.evaluate(() => void (localStorage.arrived = ''));
        await leave();
        await eventually(async () =>
          assert.deepEqual((await tavern.page.evaluate(() => localStorage.arrived.match(/\w+/g)))?.sort(), SAVED),
        );
      });
    }
  });
}
