import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from '#test';

import { pressInNotice } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern({ context: { hasTouch: true } });

/** An app in which `note(text)` adds to a line of output. */
const noting = (markup) =>
  fence('html', `<output id="out"></output><script>function note(text) { out.append(text + ';') }</script>\n${markup}`);
const open = (markup) => tavern.openChat(noting(markup));
const expectNotes = (expected, index) => expectText(tavern.app(index).locator('#out'), expected);
const press = (name, index) => tavern.app(index).getByRole('button', { name, exact: true }).click();
const notice = () => tavern.app().getByRole('alert');

test('a fragment link sets the target, scrolls the chat and leaves the page’s history alone', async () => {
  await open(`<style>#far:not(:target) { color: red }</style><a href="#far">Down</a><div style="height: 2500px"></div><p id="far">Far</p>
    <script>onhashchange = () => note(location.hash + ' ' + document.querySelector(':target').id)</script>`);
  const entries = await tavern.page.evaluate(() => history.length);
  await tavern.app().getByText('Down').click();
  await expectNotes('#far far;');
  await eventually(async () => assert.ok((await tavern.app().locator('#far').boundingBox()).y < 900));
  assert.equal(await tavern.page.evaluate(() => history.length), entries);
});

test('other links show their address and leave the app running', async () => {
  const url = `${tavern.web.origin()}/wiki`;
  await open(`<a href="${url}" onclick="event.stopPropagation()">Wiki</a> <a href="page2.html" onclick="event.stopImmediatePropagation()">Next</a>
    <a href="">Empty</a> <a href="javascript:note('ran')">Run</a> <a href="${url}" onclick="note('own'); return false">Own</a>`);
  for (const [name, shown] of [
    ['Wiki', /example\.com:\d+\/wiki/],
    ['Next', /page2\.html/],
  ]) {
    await tavern.app().getByRole('link', { name }).click();
    await expectText(notice(), shown);
    await pressInNotice(tavern, 'Close');
  }
  for (const name of ['Empty', 'Run', 'Own']) await tavern.app().getByRole('link', { name }).click();
  await expectNotes('ran;own;');
  assert.equal(await notice().count(), 0);
  assert.equal(tavern.web.connections, 0);
});

test('a form fires submit once for a click, Enter and requestSubmit, and only when valid', async () => {
  await open(`<form id="one"><input name="action" aria-label="Name" required oninvalid="note('invalid')"><button value="sign">Sign</button>
      <button formnovalidate value="skip" onclick="event.stopPropagation()">Skip</button><button onclick="return false">Stop</button></form>
    <form id="two"><input aria-label="Search"></form><button form="two" type="button" onclick="two.requestSubmit()">Ask</button>
    <script>addEventListener('submit', (event) => note(event.target.id + ' ' + event.submitter?.value))</script>`);
  for (const name of ['Sign', 'Skip', 'Stop']) await press(name);
  await tavern.app().getByLabel('Name').fill('Wren');
  await tavern.app().getByLabel('Name').press('Enter');
  await tavern.app().getByLabel('Search').press('Enter');
  await press('Ask');
  await expectNotes('invalid;one skip;one sign;two undefined;two undefined;');
});

test('a form with method=dialog closes its dialog with the button’s value', async () => {
  await open(
    `<dialog open style="position: static" onclose="note(this.returnValue)"><form method="dialog"><button value="yes">Yes</button></form></dialog>`,
  );
  await press('Yes');
  await expectNotes('yes;');
});

test('alerts show as text, below the content, even if the app then redraws itself', async () => {
  await open(`<style>* { color: transparent } span { display: none }</style>
    <button onclick="alert('<b>Short</b>'); alert('by 4'); document.body.innerHTML = document.body.innerHTML">Pay</button>`);
  await press('Pay');
  await expectText(notice().locator('span'), '<b>Short</b>\nby 4');
  await eventually(async () => {
    const [button, box] = await Promise.all(
      [tavern.app().getByText('Pay'), notice()].map((part) => part.boundingBox()),
    );
    assert.ok(box.y >= button.y + button.height);
  });
  await pressInNotice(tavern, 'OK');
  assert.equal(await notice().count(), 0);
});

test('Escape reaches the page unless the app has a use for it', async () => {
  await tavern.page.evaluate(() => {
    const { set } = Object.getOwnPropertyDescriptor(MessagePort.prototype, 'onmessage');
    const logging = (listener) => (event) => (event.data?.kind === 'escape' && console.log('escape'), listener(event));
    Object.defineProperty(MessagePort.prototype, 'onmessage', {
      set(listener) {
        set.call(this, logging(listener));
      },
    });
  });
  await open(`<button onkeydown="return false">Own</button><button popovertarget="tip">Tip</button><p id="tip" popover>A tip</p>
    <button onclick="box.showModal()">Box</button><dialog id="box"><button>Inside</button></dialog>
    <button>Plain</button><button onclick="console.log('done')">Done</button>`);
  for (const name of ['Own', 'Tip', 'Box', 'Plain']) {
    await press(name);
    await tavern.page.keyboard.press('Escape');
  }
  await press('Done');
  await eventually(() =>
    assert.deepEqual(tavern.logs.filter((line) => /^(escape|done)$/.test(line)).sort(), ['done', 'escape']),
  );
});

test('localStorage is shared by the apps of one chat, survives a reload, and stays out of other chats', async () => {
  const reader = noting(
    `<script>note(localStorage.tab); onstorage = (event) => note(event.key + '=' + event.newValue)</script>`,
  );
  const writer = noting(`<button onclick="localStorage.setItem('tab', 'map')">Map</button>`);
  await tavern.openChat([writer, reader]);
  await expectNotes('undefined;', 1);
  await press('Map', 0);
  await expectNotes('undefined;tab=map;', 1);
  await tavern.reload();
  await expectNotes('map;', 1);
  await tavern.openChat(reader);
  await expectNotes('undefined;');
});

test('storage, cookies and history behave as they do on a page', async () => {
  await open('<p>Keeps things in sessionStorage</p><script>sessionStorage</script>');
  const observe = async () => {
    const store = sessionStorage;
    store.clear();
    store.setItem('a', 1);
    store.b = null;
    store.c = '';
    delete store.c;
    const storage = [
      store.a,
      store.getItem('b'),
      store.getItem('c'),
      store.length,
      Object.keys(store).sort(),
      'a' in store,
      store instanceof Storage,
    ];
    try {
      store.setItem('big', 'x'.repeat(20_000_000));
    } catch (error) {
      storage.push(error.name, store.length);
    }
    document.cookie = 'ink=sepia; path=/';
    document.cookie = 'old=1';
    document.cookie = 'old=; max-age=0';
    history.pushState({ step: 1 }, '', '?one#first');
    history.pushState({ step: 2 }, '', '/two');
    history.back();
    const { state } = await new Promise((resolve) => addEventListener('popstate', resolve));
    return { storage, cookie: document.cookie, state, hash: location.hash };
  };
  const page = await tavern.context.newPage();
  await page.goto(tavern.web.route('/', { type: 'text/html', body: '' }));
  const expected = await page.evaluate(observe);
  await page.close();
  assert.deepEqual(await (await tavern.appFrame()).evaluate(observe), expected);
});

test('a click copies text, by the clipboard API or by execCommand', async () => {
  await open(`<textarea id="code">old way</textarea>
    <button onclick="navigator.clipboard.writeText('new way').then(() => note('copied'))">New</button>
    <button onclick="code.select(); note(document.execCommand('copy'))">Old</button>
    <button onclick="navigator.clipboard.readText().catch((error) => note(error.name))">Read</button>`);
  await tavern.context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const expectClipboard = (text) =>
    eventually(async () => assert.equal(await tavern.page.evaluate(() => navigator.clipboard.readText()), text));
  await press('New');
  await expectClipboard('new way');
  await press('Old');
  await expectClipboard('old way');
  await press('Read');
  await expectNotes('copied;true;NotAllowedError;');
});

test('a click saves a file, however its link is made', async () => {
  await open(`<a download="plain.txt" href="data:,plain">Plain</a>
    <script>
      function save(name, click) {
        const link = Object.assign(document.createElement('a'), { download: name + '.txt', href: URL.createObjectURL(new Blob([name])) });
        click(link);
        URL.revokeObjectURL(link.href);
      }
    </script>
    <button onclick="save('loose', (link) => link.click())">loose</button>
    <button onclick="save('attached', (link) => { document.body.append(link); link.click(); link.remove() })">attached</button>
    <button onclick="save('dispatched', (link) => link.dispatchEvent(new MouseEvent('click')))">dispatched</button>`);
  for (const name of ['plain', 'loose', 'attached', 'dispatched']) {
    const [download] = await Promise.all([
      tavern.page.waitForEvent('download'),
      tavern.app().locator('a, button').getByText(name).click(),
    ]);
    assert.deepEqual(
      [download.suggestedFilename(), fs.readFileSync(await download.path(), 'utf8')],
      [`${name}.txt`, name],
    );
  }
});

test('document.write works during and after loading, and forms still submit', async () => {
  const source = `<!DOCTYPE html><html><head><script>document.write('<output id="out"></output>')</script></head><body>
    <p id="line">a<script>document.write('<b id="w">', 'b'); document.write('</b>'); const found = w.textContent; onload = () => out.append(found + ';')</script>c</p>
    <button onclick="document.write('<form onsubmit=&quot;this.append(1 + 1)&quot;><button>Go</button></form>'); document.close()">Redraw</button></body></html>`;
  await tavern.openChat(fence('html', source));
  await expectNotes('b;');
  await expectText(tavern.app().locator('#line'), 'abc');
  await press('Redraw');
  await press('Go');
  await expectText(tavern.app().locator('form'), /Go\s*2$/);
});

test('an Ember 3 button sends its answers, then injects, then generates', async () => {
  await tavern.openChat(`<div>
<label for="n">Name:</label><input id="n" value="Wren">
<label for="h">Hood</label><input id="h" type="checkbox">
<label for="r1">Road</label><input id="r1" name="r" type="radio" value="high"><label for="r2">Road</label><input id="r2" name="r" type="radio" value="low" checked>
<label for="s">Mount</label><select id="s"><option value="1">Mule</option></select>
<label for="p">Pace</label><input id="p" type="range" value="30">
<button data-submit data-title="Set out" data-inject-content="It starts to snow.">Go</button>
</div>`);
  await tavern.app().getByLabel('Hood').check();
  await press('Go');
  await tavern.allow();
  await expectText(tavern.message(2), 'The story goes on.');
  assert.equal((await tavern.messages())[1].mes, 'Name: Wren\nHood: on\nRoad: low\nMount: Mule\nPace: 30/100\nSet out');
  assert.ok(
    tavern.model.lastPrompt.some(({ role, content }) => role === 'system' && content.includes('It starts to snow.')),
  );
  assert.equal(tavern.model.requests.length, 1);
});

test('a plain Ember 3 button sends its text', async () => {
  await tavern.openChat('Which way?\n\n<button>Go north</button> <button>Go south</button>');
  await press('Go south');
  await tavern.allow();
  await expectText(tavern.message(2), 'The story goes on.');
  assert.equal((await tavern.messages())[1].mes, 'Go south');
});

test('a scriptless button with another job sends nothing, and the choices beside it do', async () => {
  const styles = `.panel, .secret, .tip, .items { display: none }
    #bag:focus ~ #bag-panel, .spoiler:focus .secret, .menu:focus-within .items { display: block }
    @media screen { .book:has(.turn:focus) { & .page { visibility: hidden } } }
    .fold { max-height: 2em; overflow: hidden } .fold:focus-within { max-height: 9em }
    button:focus { outline: 1px solid; transform: scale(1.1) } button:focus::after { content: '!' }
    .choice:hover .tip, .choice:focus .tip { display: block }
    .choices:focus-within button:not(:focus) { opacity: 0.5 } .choices:focus-within h4 { color: gold }`;
  await tavern.openChat(
    fence(
      'html',
      `<style>${styles}</style>
<div><button type="button" class="tab">Stats</button><button type="button" class="tab" id="bag">Bag</button><p class="panel" id="bag-panel">A rope</p></div>
<button class="spoiler">Peek<span class="secret">A ghost</span></button>
<div class="book"><button class="turn">Turn</button><p class="page">Page one</p></div>
<div class="fold"><button>Unfold</button><p>More</p></div>
<button role="tab">Role</button><button aria-expanded="false">Expand</button><a href="#end"><button>Jump</button></a>
<form method="dialog"><button>Dismiss</button></form>
<div class="choices"><h4>Which way?</h4><button class="choice" type="button">North<span class="tip">Cold</span></button><button>South</button></div>
<div class="menu"><button>Menu</button><div class="items"><button>Rest</button></div></div>`,
    ),
  );
  // Only a choice has its click cancelled by the time that it reaches the document.
  const frame = await tavern.appFrame();
  await frame.evaluate(() => {
    globalThis.choices = [];
    document.addEventListener(
      'click',
      ({ defaultPrevented, target }) =>
        defaultPrevented && globalThis.choices.push(target.closest('button').firstChild.data),
    );
  });
  const click = (label) => tavern.app().locator('button', { hasText: label }).click();
  for (const label of ['Stats', 'Peek', 'Turn', 'Unfold', 'Role', 'Expand', 'Jump', 'Dismiss', 'Bag'])
    await click(label);
  assert.ok(await tavern.app().getByText('A rope').isVisible());
  assert.equal(await tavern.block().getByRole('button', { name: 'Allow', exact: true }).count(), 0);
  await frame.evaluate(() =>
    [...document.querySelectorAll('.choices button, .menu button')].forEach((button) => button.click()),
  );
  assert.deepEqual(await frame.evaluate(() => globalThis.choices), ['North', 'South', 'Rest']);
});

test('a touch drag on an app scrolls the chat, even if its page turns scrolling off', async () => {
  const app = noting(
    '<style>html, body { touch-action: none; overscroll-behavior: none }</style><div id="pad" style="height: 400px">Pad</div>',
  );
  await tavern.openChat(['A line.\n\n'.repeat(80), app]);
  const scrollTop = () => tavern.page.locator('#chat').evaluate((chat) => chat.scrollTop);
  const input = await tavern.context.newCDPSession(tavern.page);
  await eventually(async () => {
    await tavern.app().locator('#pad').scrollIntoViewIfNeeded();
    const { x, y } = await tavern.app().locator('#pad').boundingBox();
    const before = await scrollTop();
    const touch = (type, down) =>
      input.send('Input.dispatchTouchEvent', {
        type,
        touchPoints: down === undefined ? [] : [{ x: x + 50, y: y + 50 + down }],
      });
    await touch('touchStart', 0);
    for (let down = 20; down <= 200; down += 20) await touch('touchMove', down);
    await touch('touchEnd');
    assert.ok((await scrollTop()) < before - 100);
  });
});
