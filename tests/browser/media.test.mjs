import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from '#test';

import { font, picture, sound } from '../support/files.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { click, inspect } from '../support/interface.mjs';

const tavern = useTavern();
const { web } = tavern;

const paths = () => web.requests.map(({ path }) => path).sort();
const pictureOf = (width) => web.route(`/${width}.svg`, picture(width));

/** Opens markup and a script, in which `note(text)` records something. */
async function open(markup, script = '', { allow = true } = {}) {
  const notes = 'var notes = []; function note(text) { notes.push(text) }';
  await tavern.openChat(fence('html', `<p>Gallery</p><script>${notes}</script>${markup}<script>${script}</script>`));
  if (allow) await tavern.allow();
  const frame = await tavern.appFrame();
  frame.expectNotes = (expected) =>
    eventually(async () => assert.deepEqual((await frame.evaluate('notes')).sort(), expected.sort()));
  return frame;
}

const allowExternalMedia = (allowed) =>
  tavern.page.evaluate(
    (allowed) => void (SillyTavern.getContext().powerUserSettings.forbid_external_media = !allowed),
    allowed,
  );

test('a picture loads once, with no error first, by every route', async () => {
  const handlers = `onload="note(this.naturalWidth)" onerror="note('error')"`;
  const frame = await open(
    `<img src="${pictureOf(11)}" ${handlers}><div id="box"></div><template><img src="${pictureOf(12)}" ${handlers}></template>`,
    `const watched = (image) => Object.assign(image, { onload: () => note(image.naturalWidth), onerror: () => note('error') });
    const tag = (url) => '<img src="' + url + '" ' + ${JSON.stringify(handlers)} + '>';
    document.body.append(document.querySelector('template').content.cloneNode(true));
    box.innerHTML = tag('${pictureOf(13)}');
    box.insertAdjacentHTML('beforeend', tag('${pictureOf(14)}'));
    window.loose = document.createElement('div');
    loose.innerHTML = tag('${pictureOf(15)}');
    watched(new Image()).src = '${pictureOf(16)}';
    watched(document.createElement('img')).setAttribute('SRC', '${pictureOf(17)}');
    box.appendChild(document.createElement('div')).attachShadow({ mode: 'closed' }).innerHTML = tag('${pictureOf(18)}');
    box.append(new DOMParser().parseFromString(tag('${pictureOf(19)}'), 'text/html').body.firstChild);`,
  );
  await frame.expectNotes([11, 12, 13, 14, 15, 16, 17, 18, 19]);
  assert.equal(web.requests.length, 9);
});

test('a picture reads back its address, completes, decodes and can be drawn', async () => {
  const [first, second] = [pictureOf(21), pictureOf(22)];
  const frame = await open(`<img src="${first}">`);
  const seen = await frame.evaluate(async (url) => {
    const image = document.querySelector('img');
    await image.decode();
    const before = [image.src, image.getAttribute('src'), image.naturalWidth];
    image.src = url;
    const pending = image.complete;
    await image.decode();
    const pen = document.createElement('canvas').getContext('2d');
    pen.drawImage(image, 0, 0);
    const after = [image.src, image.complete, image.naturalWidth, ...pen.getImageData(1, 1, 1, 1).data];
    image.removeAttribute('src');
    return [before, pending, after, image.src];
  }, second);
  assert.deepEqual(seen, [[first, first, 21], false, [second, true, 22, 0, 128, 128, 255], '']);
});

test('a picture that fails fires one error, and its fallback loads', async () => {
  const closed = web.route('/closed.svg', (_, response) => void response.destroy());
  const frame = await open(
    `<img src="${web.origin()}/missing.png" onerror="note('missing'); this.src = '${pictureOf(31)}'" onload="note(this.naturalWidth)">
    <img src="${closed}" onerror="note('closed')" onload="note('opened')">
    <img srcset="${web.origin()}/gone.png 1x" onerror="note('gone')">`,
  );
  await frame.expectNotes(['missing', 31, 'closed', 'gone']);
});

test('the reader is told why a picture is missing', async () => {
  const dead = web.route('/dead.svg', (_, response) => void response.destroy());
  for (const [url, reason] of [
    [dead, /api\.example\.com:\d+ did not answer/],
    [`${web.origin()}/gone.png`, /error 404/],
  ]) {
    await open(`<img src="${url}">`);
    await expectText(tavern.block().getByRole('status'), reason);
  }
});

/** Opens an app with a host that the broker cannot read, and allows that site. */
async function openDirect(markup) {
  await open(markup);
  await tavern
    .block()
    .getByText(/directly from http:\/\/example\.com:\d+ and its subdomains/)
    .waitFor();
  assert.deepEqual(
    web.requests.filter(({ host }) => host !== 'api.example.com'),
    [],
  );
  await tavern.allow();
}

const redirect = (path, location, cors) => web.route(path, { status: 302, headers: { location }, cors });
const widthsShown = () =>
  tavern
    .app()
    .locator('img')
    .evaluateAll((all) => all.map((it) => it.naturalWidth));

test('a host without CORS, or with a redirect in its site, is loaded directly until that is revoked', async () => {
  const closed = (width, host) => web.route(`/${width}.svg`, { ...picture(width), cors: false }, host);
  await openDirect(`<img src="${closed(81)}"><img srcset="${closed(82)} 1x">
    <img src="${redirect('/a', closed(83, 'cdn.example.com'))}"><img src="${redirect('/b', closed(84, 'cdn.example.com'), false)}">
    <p style="background: url(${redirect('/c', closed(85, 'cdn.example.com'))})">Sky</p>
    <audio src="${web.route('/2.wav', { ...sound(2), cors: false })}"></audio>`);
  await eventually(async () => assert.deepEqual(await widthsShown(), [81, 82, 83, 84]));
  await eventually(async () =>
    assert.equal(
      await tavern
        .app()
        .locator('audio')
        .evaluate((it) => it.duration),
      2,
    ),
  );
  await eventually(() => assert.ok(paths().includes('/85.svg')));
  assert.deepEqual(
    web.requests.filter(({ headers }) => headers.referer),
    [],
  );

  const dialog = await inspect(tavern);
  await click(dialog.getByRole('listitem').filter({ hasText: 'directly from' }), 'Revoke');
  await click(dialog, 'Close');
  await tavern.deny();
  assert.deepEqual(await widthsShown(), [0, 0, 0, 0]);
  assert.doesNotMatch(await tavern.block().locator('iframe').getAttribute('src'), /example\.com/);
});

test('a redirect out of the site is not followed, and the reader is told', async () => {
  await openDirect(`<img src="${redirect('/away', web.route('/86.svg', picture(86), 'example.org'), false)}">`);
  await expectText(tavern.block().getByRole('status'), /points to another site/);
  assert.ok(!paths().includes('/86.svg'));
});

test('avatars show by path and by macro, without a request', async () => {
  await open(
    `<img src="{{userAvatarPath}}" onerror="this.remove()"><img src="/User Avatars/me.png"><img src="/thumbnail?type=avatar&file=a.png">
    <i style="background: url({{charAvatarPath}})">a</i><i class="user_avatar">b</i><i id="late">c</i>`,
    `document.body.appendChild(new Image()).src = substitudeMacros('{{charAvatarPath}}');
    document.images[0].onload = () => document.head.insertAdjacentHTML('beforeend', '<style>#late { background: url("/characters/a.png") }</style>');`,
    { allow: false },
  );
  await eventually(async () =>
    assert.deepEqual(
      (await widthsShown()).map((width) => width > 50),
      [true, true, true, true],
    ),
  );
  const filled = (all) => all.map((it) => getComputedStyle(it).backgroundImage.includes('blob:'));
  await eventually(async () =>
    assert.deepEqual(await tavern.app().locator('i').evaluateAll(filled), [true, true, true]),
  );
  assert.equal(await tavern.block().locator('.panel').count(), 0);
});

test("SillyTavern's own pictures and sound load by their paths, without a request", async () => {
  const files = ['backgrounds/雨 夜.svg', 'characters/Mira/joy.svg', 'user/images/Mira/1.svg', 'assets/map.svg'];
  files.forEach((file, index) => tavern.data.write(file, picture(61 + index).body));
  for (const name of 'abcd') tavern.data.write(`backgrounds/${name}.svg`, picture(9).body);
  tavern.data.write('assets/bgm/雨.wav', sound(2).body);
  const handlers = `onload="note(this.naturalWidth)" onerror="note('error')"`;
  const frame = await open(
    `<style>#a { background: url(/backgrounds/a.svg) }</style>
    <i id="a">a</i><i style="background: url('backgrounds/b.svg')">b</i><i id="c">c</i><i id="d">d</i>
    <img src="/${files[0]}" ${handlers}><img src="./${files[1]}" ${handlers}><img src="/backgrounds/none.png" ${handlers}>`,
    `for (const src of ['${files[2]}', location.origin + '/${files[3]}'])
      Object.assign(new Image(), { src }).onload = ({ target }) => note(target.naturalWidth);
    c.style.backgroundImage = 'url(/backgrounds/c.svg)';
    document.head.appendChild(document.createElement('style')).sheet.insertRule('#d { background: url(/backgrounds/d.svg) }');
    window.music = new Audio('assets/bgm/雨.wav');
    music.onloadedmetadata = () => note(music.duration);`,
    { allow: false },
  );
  await frame.expectNotes([61, 62, 63, 64, 2, 'error']);
  const filled = (all) => all.map((it) => getComputedStyle(it).backgroundImage.includes('blob:'));
  await eventually(async () =>
    assert.deepEqual(await frame.locator('i').evaluateAll(filled), [true, true, true, true]),
  );
  assert.equal(await tavern.block().locator('.panel').count(), 0);
});

test("a card's data reaches no app, not even from a copy in the gallery", async () => {
  const frame = await open('<img src="/user/images/none.png">', '', { allow: false });
  const card = fs.readFileSync(tavern.data.path('characters', tavern.current.avatar));
  assert.ok(card.includes('chara\0'));
  tavern.data.write('user/images/card.jpg', card);
  const draw = () => {
    const { canvas } = new OffscreenCanvas(8, 8).getContext('2d');
    return canvas
      .convertToBlob({ type: 'image/jpeg' })
      .then(async (blob) => [...new Uint8Array(await blob.arrayBuffer())]);
  };
  const [jpeg, comment] = [await frame.evaluate(draw), Buffer.from('\xff\xfe\0\x08chara\0', 'latin1')];
  tavern.data.write('user/images/photo.jpg', Buffer.from([...jpeg.slice(0, 2), ...comment, ...jpeg.slice(2)]));
  const read = async (path) => {
    const blob = await (await fetch(path)).blob();
    return [(await createImageBitmap(blob)).width > 0, (await blob.text()).includes('chara\0')];
  };
  for (const name of ['card', 'photo'])
    assert.deepEqual(await frame.evaluate(read, `/user/images/${name}.jpg`), [true, false]);
  await assert.rejects(frame.evaluate(read, `/characters/${tavern.current.avatar}`), /cannot be read/);
});

test('a denial makes pictures fail without a request', async () => {
  const frame = await open(`<img src="${pictureOf(32)}" onerror="note('error')">`, '', { allow: false });
  await tavern.deny();
  await frame.expectNotes(['error']);
  assert.equal(web.connections, 0);
});

test('the last address assigned wins over a slower, earlier one', async () => {
  let release;
  const slow = web.route('/slow.svg', () => new Promise((resolve) => (release = () => resolve(picture(41)))));
  const frame = await open(
    `<img id="a" src="${slow}" onload="note('a' + this.naturalWidth)"><img src="${slow}" onload="note('b' + this.naturalWidth)">`,
  );
  await eventually(() => assert.ok(release));
  await frame.evaluate((url) => void (document.getElementById('a').src = url), pictureOf(42));
  await frame.expectNotes(['a42']);
  release();
  await frame.expectNotes(['a42', 'b41']);
});

test('srcset, picture and lazy loading fetch only what is shown', async () => {
  const onload = 'onload="note(this.naturalWidth)" onerror="note(0)"';
  const frame = await open(
    `<img src="${pictureOf(51)}" srcset="${web.route('/a,b.svg', picture(52))} 1x,${pictureOf(53)} 2x" ${onload}>
    <picture><source media="(max-width: 5px)" srcset="${pictureOf(54)}"><source srcset="${pictureOf(55)}"><img src="${pictureOf(56)}" ${onload}></picture>
    <div id="tab" hidden><img loading="lazy" src="${pictureOf(57)}" ${onload}></div>
    <svg height="10"><image href="${pictureOf(58)}" onload="note('svg')"/></svg>`,
  );
  await frame.expectNotes([52, 55, 'svg']);
  assert.deepEqual(paths(), ['/55.svg', '/58.svg', '/a,b.svg']);
  await frame.evaluate('tab.hidden = false');
  await frame.expectNotes([52, 55, 57, 'svg']);
});

test('sound and video load from src, source and new Audio, and play() waits for the file', async () => {
  const soundOf = (seconds) => web.route(`/${seconds}.wav`, sound(seconds));
  const loaded = 'onloadedmetadata="note(this.duration)"';
  const frame = await open(
    `<audio src="${soundOf(1)}" ${loaded} onerror="note('error')"></audio>
    <audio ${loaded}><source src="${web.origin()}/missing.ogg" onerror="note('missing')"><source src="${soundOf(2)}" onerror="note('error')"><source src="${soundOf(3)}"></audio>
    <video poster="${pictureOf(61)}" src="${soundOf(4)}" ${loaded}></video>
    <button onclick="const bell = new Audio('${soundOf(5)}'); bell.play().then(() => note('playing ' + bell.duration), (e) => note(e.name));
      const hushed = new Audio(bell.src); hushed.play().catch((e) => note(e.name)); hushed.pause()">Ring</button>`,
  );
  await frame.getByRole('button', { name: 'Ring' }).click();
  await frame.expectNotes([1, 2, 4, 'missing', 'playing 5', 'AbortError']);
  await eventually(async () => assert.equal((await frame.locator('video').boundingBox()).width, 61));
  assert.ok(!paths().includes('/3.wav'));
});

test('CSS pictures load from style elements, attributes and the object model, when they are used', async () => {
  const frame = await open(
    `<style>
      i { display: block; height: 10px }
      :root { --tint: red; --art: url(${pictureOf(71)}) }
      #a { background-image: var(--art) }
      @media all { #b { background: linear-gradient(var(--tint), transparent), URL( '${pictureOf(72)}' ); background-size: cover } }
      .unused { background: url(${pictureOf(73)}) }
      #g { background-image: image-set("${pictureOf(78)}" 1x) }
    </style>
    <i id="a"></i><i id="b"></i><i id="c" style="background: url(&quot;${pictureOf(74)}&quot;)"></i><i id="d"></i><i id="e"></i><i id="f"></i><i id="g"></i>`,
    `d.style.backgroundImage = 'url(${pictureOf(75)})';
    const own = document.head.appendChild(document.createElement('style'));
    own.sheet.insertRule('#e { background: url(${pictureOf(76)}) }');
    const adopted = new CSSStyleSheet();
    adopted.replaceSync('#f { background: url(${pictureOf(77)}) }');
    document.adoptedStyleSheets.push(adopted);`,
  );
  const widths = () =>
    Promise.all(
      [...document.querySelectorAll('i')].map(async (element) => {
        const [address] = /blob:[^"]+/.exec(getComputedStyle(element).backgroundImage) ?? ['data:,width="0"'];
        return Number(/width="(\d+)"/.exec(await (await fetch(address)).text())[1]);
      }),
    );
  await eventually(async () => assert.deepEqual(await frame.evaluate(widths), [71, 72, 74, 75, 76, 77, 78]));
  assert.ok(!paths().includes('/73.svg'));
  assert.match(await frame.evaluate('getComputedStyle(b).backgroundImage'), /^linear-gradient/);
});

function fontApp() {
  const face = (family, file, range) =>
    `@font-face { font-family: '${family}'; font-weight: 400; src: url(${file}) format('woff2'); unicode-range: ${range} }`;
  for (const name of ['latin', 'greek', 'imported', 'inline', 'scripted']) web.route(`/${name}.woff2`, font());
  const linked = web.route('/linked.css', {
    type: 'text/css',
    body: face('Linked Sans', 'latin.woff2', 'U+0-FF') + face('Linked Sans', 'greek.woff2', 'U+370-3FF'),
  });
  const imported = web.route('/imported.css', {
    type: 'text/css',
    body: face('Imported', `${web.origin()}/imported.woff2`, 'U+0-FF'),
  });
  return open(
    `<link rel="stylesheet" href="${linked}"><script>document.querySelector('link').onerror = () => note('error')</script>
    <style>@import url('${imported}'); ${face('Inline', `${web.origin()}/inline.woff2`, 'U+0-FF')}</style>
    <p style="font-family: 'Linked Sans'">a</p><p style="font-family: Imported">b</p><p style="font-family: Inline">c</p>`,
    '',
    { allow: false },
  );
}

/** Without the theme's, which every app gets. */
const loadedFonts = () =>
  [...document.fonts]
    .filter(({ status }) => status === 'loaded')
    .map(({ family }) => family.replaceAll('"', ''))
    .filter((family) => family !== 'Noto Sans')
    .sort();

test('a request names the host of web fonts, and Allow loads the files in use', async () => {
  const frame = await fontApp();
  await tavern
    .block()
    .getByText(/contact .*api\.example\.com/)
    .waitFor();
  assert.equal(web.connections, 0);
  await tavern.allow();
  await eventually(async () =>
    assert.deepEqual(await frame.evaluate(loadedFonts), ['Imported', 'Inline', 'Linked Sans']),
  );
  assert.deepEqual(paths(), ['/imported.css', '/imported.woff2', '/inline.woff2', '/latin.woff2', '/linked.css']);

  await frame.evaluate(() => document.querySelector('p[style]').append('λ'));
  await eventually(() => assert.ok(paths().includes('/greek.woff2')));
});

test('after Deny no font is fetched, even with external media allowed', async (t) => {
  await allowExternalMedia(true);
  t.after(() => allowExternalMedia(false));
  const frame = await fontApp();
  await tavern.deny();
  await frame.expectNotes(['error']);
  await expectText(frame.locator('p').last(), 'c');
  assert.deepEqual(await frame.evaluate(() => document.fonts.load('1em Inline')), []);
  assert.equal(await tavern.block().getByRole('button', { name: 'Allow' }).count(), 0);
  assert.equal(web.connections, 0);
});
