import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from '#test';

import { expectFrames } from '../support/apps.mjs';
import { picture } from '../support/files.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { closeSettings, openSettings } from '../support/interface.mjs';

const tavern = useTavern();

const example = (name) =>
  fs.readFileSync(new URL(`../../ember-format/tests/fixtures/cases/${name}.md`, import.meta.url), 'utf8');
const styleOf = (locator, name) => locator.evaluate((element, name) => getComputedStyle(element)[name], name);
const blocksIn = (id) => tavern.message(id).locator('[data-ember-slot]').count();
const CARD = fence('html', '<style>p { color: rgb(1, 2, 3) }</style><p>A card</p>');

test('the usual habits show as their authors meant, in the page, amid Markdown', async () => {
  await tavern.openChat(['Hello.']);
  const looks = () =>
    Promise.all(['backgroundColor', 'padding'].map((name) => styleOf(tavern.page.locator('body').first(), name)));
  const before = await looks();
  const wholeMessage = '<div style="color: rgb(9, 8, 7)">\n\n        <p>All of it</p>\n\n</div>';
  await tavern.openChat([
    `${example('static-indented-blank-lines')}\n*Hurry.*`,
    example('static-document-bare-fence'),
    example('static-image-fallback'),
    wholeMessage,
  ]);

  assert.deepEqual(await tavern.block(0, 0).getByRole('listitem').allInnerTexts(), [
    'Mend the east fence',
    'Bring in the goats',
  ]);
  assert.equal(await styleOf(tavern.block(0, 0).locator('.chores'), 'backgroundColor'), 'rgb(243, 234, 210)');
  await expectText(tavern.message(0).locator('em'), 'Hurry.');
  assert.equal(
    await styleOf(tavern.message(1).getByText('Platform two').locator('..'), 'backgroundColor'),
    'rgb(20, 50, 74)',
  );
  await tavern.message(2).getByText('Keeper of the toll bridge').waitFor();
  await expectText(tavern.message(2).locator('q'), '"Two coppers, or a good story."');
  assert.equal(await styleOf(tavern.message(3).getByText('All of it'), 'color'), 'rgb(9, 8, 7)');
  assert.equal(await tavern.page.locator('#chat').locator('pre, iframe, .ask').count(), 0);
  assert.deepEqual(await looks(), before);
});

test('what the host shows well stays with it: links, Markdown in details, custom CSS', async () => {
  await tavern.openChat([
    '<details><summary>Notes</summary>\n\n**Bold** and [a link](https://example.com/)\n\n</details>\n\n<span class="mood">Calm</span>',
  ]);
  const sheet = await tavern.page.addStyleTag({ content: '.custom-mood { color: rgb(4, 5, 6) }' });
  await tavern.message(0).getByText('Notes').click();
  await expectText(tavern.message(0).locator('strong'), 'Bold');
  assert.equal(await tavern.message(0).getByRole('link').getAttribute('href'), 'https://example.com/');
  assert.equal(await styleOf(tavern.message(0).getByText('Calm'), 'color'), 'rgb(4, 5, 6)');
  assert.equal(await blocksIn(0), 0);
  await sheet.evaluate((element) => element.remove());
});

test('styles work and stay in their block, SVG keeps its references, and details open', async () => {
  const styled = `<style>
:root { --ink: rgb(10, 20, 30) }
p, .mes_text { letter-spacing: 3px }
#name { color: var(--ink); animation: glow 100s paused }
@keyframes glow { from { opacity: 0.5 } }
@media (min-width: 1px) { #name { font-style: italic } }
</style><p id="name">Mira</p><details><summary>Bag</summary>Rope</details>`;
  const svg = `A map.\n\n<svg width="40" height="40">\n\n    <defs><linearGradient id="sea"><stop stop-color="blue"/></linearGradient><rect id="tile" width="30" height="20"/></defs>\n\n    <use href="#tile" fill="url(#sea)"/>\n</svg>`;
  await tavern.openChat([`Prose.\n\n${fence('html', styled)}\n\n${fence('html', '<p id="name">Other</p>')}`, svg]);
  const look = (text) =>
    Promise.all(
      ['color', 'opacity', 'fontStyle', 'letterSpacing'].map((name) =>
        styleOf(tavern.message(0).getByText(text), name),
      ),
    );
  assert.deepEqual(await look('Mira'), ['rgb(10, 20, 30)', '0.5', 'italic', '3px']);
  for (const text of ['Other', 'Prose.']) assert.deepEqual((await look(text)).slice(1), ['1', 'normal', 'normal']);
  await tavern.block(0).getByText('Bag').click();
  assert.equal(
    await tavern
      .block(0)
      .locator('details')
      .evaluate(({ open }) => open),
    true,
  );

  const drawn = await tavern
    .block(0, 1)
    .locator('svg')
    .evaluate((svg) => {
      const fill = /#([^")]+)/.exec(svg.querySelector('[fill]').getAttribute('fill'))[1];
      return [svg.getRootNode().getElementById(fill).localName, svg.getBBox().width];
    });
  assert.deepEqual(drawn, ['linearGradient', 30]);
});

test('no id, name, handler, form or link survives, and nothing leaves its box', async () => {
  const card = `<style>:host { position: fixed !important; inset: 0 } .cover { position: fixed; inset: -2000px; z-index: 99999; background: red }</style>
<form id="send_form" name="chat"><a href="https://example.com/">Link</a></form><img name="cookie" alt="">
<dialog open popover>Dialog</dialog><div class="cover" style="margin: -500px; box-shadow: 0 0 0 3000px red">Cover</div>`;
  await tavern.openChat([`Above.\n\n${fence('html', card)}\n\nBelow.`]);
  await tavern.block().getByText('Cover').waitFor();
  await expectFrames(tavern, 0);
  assert.equal(
    await tavern
      .block()
      .locator('form, a, dialog, script, [href], [popover], #send_form, [name=chat], [name=cookie]')
      .count(),
    0,
  );
  const outside = await tavern.block().evaluate((slot) => {
    const { top, bottom, left, right } = slot.getBoundingClientRect();
    const points = [
      [left + 20, top - 6],
      [left + 20, bottom + 6],
      [left - 6, top + 6],
      [right + 6, top + 6],
      [5, 5],
    ];
    return points.map(([x, y]) => document.elementFromPoint(x, y) === slot);
  });
  assert.deepEqual(outside, Array(5).fill(false));
  assert.equal(await styleOf(tavern.block().locator('.static'), 'contain'), 'paint');
});

test('tabs without a script switch by :target and by the focus, each in its own block', async () => {
  const byTarget = fence(
    'html',
    `<style>section { display: none } section:target, body:not(:has(:target)) #map { display: block }
#背包:target ~ nav [href="#背包"] { color: rgb(1, 2, 3) }</style>
<section id="map">A coast</section><section id="背包">A rope</section><nav><a href="#map">Map</a> <a href="#背包">Bag</a></nav>`,
  );
  const byFocus = fence(
    'html',
    `<style>p { display: none } b:focus + p { display: block }</style>
<div><b tabindex="1">Ash</b><p>A smith</p><b tabindex="2">Birch</b><p>A scout</p></div>`,
  );
  await tavern.openChat([`${byTarget}\n\nAnd again:\n\n${byTarget}`, byFocus]);
  const shown = (index, tag) => tavern.block(index).locator(tag).filter({ visible: true }).allInnerTexts();
  const address = tavern.page.url();
  const bag = tavern.block(0).getByRole('link', { name: 'Bag' });
  await bag.click();
  assert.deepEqual([await shown(0, 'section'), await shown(1, 'section')], [['A rope'], ['A coast']]);
  assert.equal(await styleOf(bag, 'color'), 'rgb(1, 2, 3)');
  await tavern.block(0).getByRole('link', { name: 'Map' }).press('Enter');
  assert.deepEqual(await shown(0, 'section'), ['A coast']);
  assert.equal(tavern.page.url(), address);

  await tavern.block(2).getByText('Ash').click();
  assert.deepEqual(await shown(2, 'p'), ['A smith']);
  await tavern.page.keyboard.press('Tab');
  assert.deepEqual(await shown(2, 'p'), ['A scout']);
  await expectFrames(tavern, 0);
});

test('a short card makes room for what pops up in it, and gives the room back', async () => {
  const PANEL = '<div class="panel" style="height: 150px; width: 160px">Lore <a href="#">Close</a></div>';
  const HIDDEN = 'position: absolute; opacity: 0; visibility: hidden; transition: opacity 50ms';
  const cards = {
    'a dialog by :target': `<style>#d { position: fixed; inset: 0; display: none; align-items: center } #d:target { display: flex }</style>
<div><a href="#d">Open</a><div id="d">${PANEL}</div></div>`,
    'a tooltip above and to the left': `<style>u { ${HIDDEN}; bottom: 100%; left: -90px } b:focus u { opacity: 1; visibility: visible }</style>
<div><b tabindex="0" style="position: relative">Open<u>${PANEL}</u></b></div>`,
    'a dialog that scrolls past a share of the window': `<style>#d:target { display: block }
#d { display: none; position: fixed; top: 50%; transform: translateY(-50%); max-height: 90%; overflow: auto }</style>
<div><a href="#d">Open</a><div id="d">${PANEL}</div></div>`,
    'a menu in details': `<style>u { position: absolute; top: 100% }</style>
<details style="position: relative"><summary>Open</summary><u>${PANEL}</u></details>`,
    'a popover': `<button popovertarget="p">Open</button><div id="p" popover>${PANEL}</div>`,
  };
  await tavern.openChat(Object.values(cards).map((card) => fence('html', card)));
  for (const [index, kind] of Object.keys(cards).entries()) {
    const isApp = kind === 'a popover';
    const content = isApp ? tavern.app(index) : tavern.block(index);
    const edges = () =>
      tavern
        .block(index)
        .locator(isApp ? 'iframe' : '.static')
        .boundingBox();
    await content.getByText('Open').click();
    await eventually(async () => {
      const [card, panel] = [await edges(), await content.locator('.panel').boundingBox()];
      const margins = [panel.x - card.x, panel.y - card.y, card.y + card.height - panel.y - panel.height];
      assert.ok(Math.min(...margins) > -1 && card.height < 200, `${kind}: ${margins} in ${card.height}`);
      if (kind.startsWith('a tooltip')) assert.ok(margins[1] > 12, 'It covers its trigger.');
    });
    if (isApp) await tavern.page.keyboard.press('Escape');
    else if (kind.startsWith('a dialog')) await content.getByText('Close').click();
    else if (kind.startsWith('a tooltip')) await tavern.page.locator('#send_textarea').focus();
    else await content.getByText('Open').click();
    await eventually(async () => assert.ok((await edges()).height < 60, kind));
  }
});

test('it makes no request unless external media is allowed for the character', async () => {
  const url = (name) => tavern.web.route(`/${name}`, picture(8));
  const card = fence(
    'html',
    `<style>@import url(${url('import')}); @font-face { font-family: F; src: url(${url('font')}) } p { font-family: F; background: url(${url('css')}) }</style>
<link rel="stylesheet" href="${url('link')}"><p>Text</p><img src="${url('img')}"><svg><image href="${url('svg')}" width="8" height="8"/></svg>
<img src="/version"><img src="/img/../csrf-token?x"><img alt="Own" src="/img/ai4.png">`,
  );
  const own = [];
  const note = (request) => request.resourceType() === 'image' && own.push(new URL(request.url()).pathname);
  tavern.page.on('request', note);
  const shown = () =>
    eventually(async () =>
      assert.ok(
        await tavern
          .block()
          .getByAltText('Own')
          .evaluate((image) => image.naturalWidth > 0),
      ),
    );

  await tavern.openChat([card]);
  await shown();
  assert.equal(tavern.web.connections, 0);

  const trusted = await tavern.addChat([card]);
  await tavern.page.evaluate(
    (avatar) => SillyTavern.getContext().powerUserSettings.external_media_allowed_overrides.push(avatar),
    trusted.avatar,
  );
  await tavern.switchTo(trusted);
  await shown();
  await eventually(() =>
    assert.deepEqual([...new Set(tavern.web.requests.map(({ path }) => path))].sort(), ['/css', '/img', '/svg']),
  );
  tavern.page.off('request', note);
  assert.deepEqual(
    own.filter((path) => /version|csrf/.test(path)),
    [],
  );
});

test('a card of hundreds of kilobytes shows, and one past a limit shows as code with the reason', async () => {
  const large = `<div>${`<p title="${'x'.repeat(400)}">Row</p>`.repeat(1000)}<p>The end</p></div>`;
  await tavern.openChat([fence('html', large), fence('html', `${'<div>'.repeat(5000)}Deep`)]);
  await expectText(tavern.block(0).locator('p').last(), 'The end');
  await tavern
    .block(1)
    .getByText(/Shown as code: .*nested too deeply/)
    .waitFor();
  await tavern.block(1).getByText('<div>Deep').waitFor();
});

test('its two settings take effect at once, and scripts gain nothing', async () => {
  await tavern.openChat([CARD, { user: CARD }, fence('html', '<p>App</p><script>0</script>')]);
  const expectBlocks = (counts) =>
    eventually(async () => assert.deepEqual(await Promise.all([0, 1, 2].map(blocksIn)), counts));
  await expectBlocks([1, 0, 1]);
  const settings = await openSettings(tavern);
  await settings.getByLabel('Secure HTML processing').selectOption('AI and user messages');
  await expectBlocks([1, 1, 1]);
  assert.equal(await styleOf(tavern.block(0, 1).getByText('A card'), 'color'), 'rgb(1, 2, 3)');

  await settings.getByLabel('Secure HTML renderer').uncheck();
  await expectBlocks([0, 0, 1]);
  await closeSettings(tavern);
  await expectText(tavern.message(0).locator('code'), /<p>A card<\/p>/);
  await expectText(tavern.app().locator('body'), 'App');
});
