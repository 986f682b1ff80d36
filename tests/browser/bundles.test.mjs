// What bundled front ends expect of a page.

import assert from 'node:assert/strict';
import { test } from '#test';

import { logged } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();

test('a page that tests for a cache, and reloads itself under a new query, runs once', async () => {
  const source = `console.log('run');
    if ('caches' in window) await caches.open('maps');
    const url = new URL(location.href);
    url.searchParams.set('v', 2);
    location.replace(url.href);
    window.location.href = '?v=3';
    onhashchange = () => (root.textContent = location.hash);
    setTimeout(() => location.assign('#ready'));`;
  await tavern.openChat(fence('js', source));
  await expectText(tavern.app().locator('#root'), '#ready');
  assert.equal(tavern.logs.filter((line) => line === 'run').length, 1);
});

test("requestFullscreen takes a click, and follows Ember's full screen both ways", async () => {
  const page = `<style>#map { background: navy; color: white } #map:fullscreen { color: rgb(255, 255, 0) }</style>
    <p>Outside</p><div id="map"><button>Toggle</button> <output>in chat</output></div><script>
    map.requestFullscreen().catch(({ name }) => console.log('refused', name));
    map.firstChild.onclick = () => (document.fullscreenElement ? document.exitFullscreen() : map.requestFullscreen());
    document.onfullscreenchange = () => (map.lastChild.value = document.fullscreenElement?.id ?? 'in chat');</script>`;
  await tavern.openChat(fence('html', page));
  assert.equal(await logged(tavern, 'refused'), 'refused TypeError');
  const toggle = () => tavern.app().getByRole('button').click();
  for (const leave of [toggle, () => tavern.page.keyboard.press('Escape')]) {
    await toggle();
    await expectText(tavern.app().locator('output'), 'map');
    const look = (map) => [map.offsetHeight === innerHeight, innerHeight > 400, getComputedStyle(map).color];
    await eventually(async () =>
      assert.deepEqual(await tavern.app().locator('#map').evaluate(look), [true, true, 'rgb(255, 255, 0)']),
    );
    await leave();
    await expectText(tavern.app().locator('output'), 'in chat');
    assert.equal(await tavern.block().locator(':popover-open').count(), 0);
  }
});
