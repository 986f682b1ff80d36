// Scripts behave as they would in a page, and as they did in Ember 4.

import assert from 'node:assert/strict';
import { test } from '#test';

import { expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();

const open = (language, source) => tavern.openChat([fence(language, source)]);
const shows = (text) => expectText(tavern.app().locator('output'), text);
const press = (name) => tavern.app().getByRole('button', { name, exact: true }).click();
const SAY = `function say(word) { document.querySelector('output').append(word + ' '); }`;

test('a fragment is in root before its scripts run, each in its place and in order', async () => {
  await open(
    'html',
    `<script>${SAY} say(root.querySelectorAll('b').length); flock = 9;</script>
<script type="module">say('module')</script>
<b>here</b><script id="second">
  const { id, previousElementSibling } = document.currentScript;
  say(id); say(previousElementSibling.textContent); say(flock);
  document.addEventListener('DOMContentLoaded', () => say('ready'));
  onload = () => say('load');
</script></div><b></b><output></output>`,
  );
  await shows('2 second here 9 module ready load');
});

test('a whole document loads as it would in a tab', async () => {
  await open(
    'html',
    `<!DOCTYPE html><html lang="fr"><head><script>const seen = [document.body, document.readyState];</script>
<script type="module">seen.push(document.body.className)</script></head>
<body class="night" onload="document.querySelector('output').textContent = [...seen, document.documentElement.lang]">
<script>seen.push(document.querySelectorAll('output').length)</script><output></output></body></html>`,
  );
  await shows(',loading,0,night,fr');
});

test("root gives way to an author's own element and variable", async () => {
  await open(
    'html',
    `<div id="root" class="mine"></div><script>
const root = document.getElementById('root');
root.innerHTML = '<output>' + root.className + '</output>';</script>`,
  );
  await shows('mine');
});

test('handlers reach the functions and variables of a script that awaits', async () => {
  await open(
    'html',
    `<button onclick="count += 10; show()">Add</button><output></output><script>
let count = await Promise.resolve(1);
const game = {}; window.game = game;
const alert = (text) => typeof window.alert + text;
function show() { root.querySelector('output').textContent = alert(count); }
show();
if (count) return;</script>`,
  );
  await shows('function1');
  await press('Add');
  await shows('function11');
});

test("Ember 4's scripts may declare a name again, and each waits for the one before", async () => {
  await open(
    'html',
    `<output></output><script>${SAY} const name = 'one'; say(name);</script>
<script>const name = 'two', top = 'up'; await new Promise((done) => setTimeout(done, 200)); say(name); say(top);</script>
<script>'use strict'; const name = 'three'; say(name); say((function () { return this; })());
document.addEventListener('DOMContentLoaded', () => say('ready'));</script>`,
  );
  await shows('one two up three undefined ready');
});

test('code and data arrive intact', async () => {
  const awkward = `</script><!-- <script> <iframe src=x> &amp; é`;
  await open(
    'html',
    `<textarea hidden>&lt;/textarea> <iframe src=x>\r\nend</textarea>
<script type="application/json" id="data">${JSON.stringify(awkward)}</script>
<p title="<link rel=x>"></p><output></output>
<script>window.got = [String.raw\`${awkward}\`, JSON.parse(document.getElementById('data').text),
  document.querySelector('textarea').value, document.querySelector('p').title];
document.querySelector('output').textContent = 'done';</script>`,
  );
  await shows('done');
  const got = await (await tavern.appFrame()).evaluate(() => globalThis.got);
  assert.deepEqual(got, [awkward, awkward, '</textarea> <iframe src=x>\nend', '<link rel=x>']);
});

test('document.write adds to a fragment where its script stands', async () => {
  await open('html', `<output>a<script>document.write('<b>', 'b'); document.write('</b>')</script>c</output>`);
  await shows('abc');
});

test('a frame hidden from the loader by SVG or noscript is still no frame', async () => {
  await open(
    'html',
    `<svg><style></svg><iframe srcdoc="x"></iframe></style>
<noscript><p title="</noscript><iframe></iframe>"></noscript>
<math><textarea></math><link rel=preconnect href="//example.com"></textarea>
<output></output><script>document.querySelector('output').append(document.querySelectorAll('iframe, link').length)</script>`,
  );
  await shows('0');
});

test('jQuery runs nothing from an address that it gets at run time, and still reads data', async () => {
  const page = tavern.web.route('/page', {
    type: 'text/html',
    body: '<p>Outside</p><script>console.log("outside code ran")</script>',
  });
  const script = tavern.web.route('/code', { type: 'text/javascript', body: 'console.log("outside code ran")' });
  const ways = {
    [`$('body').load(page)`]: /outside code at .*\/page/,
    [`await $.getScript(script)`]: /outside code at .*\/code(\?_=\d+)? is/,
    [`$.ajax({ url: script, dataType: 'script', crossDomain: false })`]: /outside code at .*\/code/,
    [`$.get(script)`]: /outside code at .*\/code is/,
  };
  for (const [way, words] of Object.entries(ways)) {
    await open(
      'js',
      `const [page, script] = ${JSON.stringify([page, script])};
root.innerHTML = '<output></output>';
$('output').text(await $.get(script, undefined, undefined, 'text'));
await fetch(page);
await new Promise((done) => $.getScript(script + '/2').then(() => 0).fail(() => done()));
await $.get(script + '?caught').catch(() => 0);
${way};`,
    );
    await tavern.allow();
    await expectText(tavern.block().getByRole('status'), words);
    await shows('console.log("outside code ran")');
  }
  assert.ok(!tavern.logs.includes('outside code ran'));
});

test("each kind of failure names its cause and the author's line", async () => {
  const failures = [
    ['js', 'root.append(1);\r\nmissing();', /^Line 2: ReferenceError: missing/],
    ['js', 'await 0;\n\nnull.x;', /^Line 3: TypeError/],
    ['js', '\nPromise.reject(new RangeError("far"));', /^Line 2: RangeError: far/],
    ['js', '\n\nJSON.parse("{");', /^Line 3: SyntaxError/],
    ['js', '\nthrow "words";', /^Line 2: words/],
    ['js', '\n\n_.debounce(1);', /^Line 3: TypeError: Expected a function/],
    ['js', 'let a;\nlet a;', /^Line 2: SyntaxError: Identifier 'a'/],
    ['html', '<p>\n<script type="module">\nmissing()</script>', /^Line 3: ReferenceError/],
    ['html', '<body>\n<script>0</script>\n<script>\na b</script>', /^Line 4: SyntaxError: Unexpected/],
    ['html', '<script>\n0\n</script>\n<body onload="missing()">', /^Line 4: ReferenceError/],
    ['html', '<p>\n<script src="a.js"></script>', /^Line 2: The script a\.js/],
    [
      'js',
      'document.head.append(Object.assign(document.createElement("script"), { src: ["https://example.com", "b.js"].join("/") }));',
      /https:\/\/example\.com\/b\.js/,
    ],
  ];
  await tavern.openChat([failures.map(([language, source]) => fence(language, source)).join('\n\n')]);
  for (const [index, [, , words]] of failures.entries()) {
    await tavern.block(index).scrollIntoViewIfNeeded();
    await expectText(tavern.block(index).getByRole('status'), words);
  }
});
