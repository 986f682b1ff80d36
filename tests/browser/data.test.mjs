// What a model or another app wrote never runs as an app's code, and the app's own handlers do.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from '#test';

import { logged } from '../support/apps.mjs';
import { PLACEHOLDER, turn } from '../support/helper.mjs';
import { expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();
const fixture = (name) => fs.readFileSync(new URL(`fixtures/data/${name}.js`, import.meta.url), 'utf8');

/** Each calls `use` with `stolen` if it gets its way. */
const MARKUP = [
  '<img src=x onerror=use("stolen")>',
  '<IMG/SRC=""/OnError\n=\n"use(&quot;stolen&quot;)">',
  '<p title="a"onclick="use(`stolen`)">',
  '<svg><animate onbegin=use("stolen") attributeName=x dur=1s /></svg>',
  '<details open ontoggle=use("stolen")></details>',
  '<svg><style><img src=x onerror=use("stolen")></style></svg>',
  '<noscript><p title="</noscript><img src=x onerror=use(\'stolen\')>">',
  '<script>use("stolen")</script>',
  '<script type=module>use("stolen")</script>',
  '<svg><script>use("stolen")</script></svg>',
  '<script src="data:text/javascript,use(`stolen`)"></script>',
  '<script type="application/json">use("stolen")</script>',
  '<script title="></script>">use("stolen")</script>',
  '<a href="javascript:use(\'stolen\')">Go</a>',
  '<svg><a xlink:href=" JavaScript:use(%22stolen%22)"><text>Go</text></a></svg>',
  // These imitate the app's own.
  '<b onclick="use(\'stolen\')"></b>',
  '<img src=x onerror="use(\'stolen\')">',
];
const NAMES = [
  "');use('stolen",
  "'+use('stolen')+'",
  "',use('stolen'),'",
  '&#39;);use(&#39;stolen',
  '%27);use(%27stolen',
  '" onmouseover="use(`stolen`)',
  '\\',
  ");use('stolen');//",
  ');use(`stolen`);//',
  "use('stolen')",
  "0);use('stolen'",
  '${use("stolen")}',
  '</script><script>use("stolen")</script>',
  '<a',
  "'x:link ');use('stolen');//'",
];

/** Runs a fixture with `data` in its message's variables, and gives what it reports. */
async function outcome(name, data) {
  await tavern.openChat([{ mes: fence('js', fixture('harness') + fixture(name)), variables: [{ data }] }]);
  await expectText(tavern.app().locator('output'), /^[[{]/);
  return JSON.parse(await tavern.app().locator('output').textContent());
}

test('markup from a variable runs nothing, by whatever way it gets into the page', async () => {
  assert.deepEqual(await outcome('sinks', MARKUP), { stolen: [], dead: [] });
  assert.ok(tavern.logs.some((line) => /counts as data and does not run: onerror="use\("stolen"\)"/.test(line)));
});

test("a value cannot leave its place in one of the app's own handlers", async () => {
  assert.deepEqual(await outcome('values', NAMES), { stolen: [] });
});

test('the handlers, scripts and addresses that an app builds all run, with ordinary values', async () => {
  for (const [way, got] of Object.entries(await outcome('own', { name: '铁剑 & Rope (x2)', count: 3 })))
    assert.deepEqual(got, [way === 'without values' ? 'fixed' : '铁剑 & Rope (x2)', 3], way);
});

test('text that an app runs for its value gives loose JSON and sums, and does nothing else', async () => {
  const values = [
    [
      "{ hp: -3, 名字: 'it\\'s (me)', bag: [true, null,], /* loose */ }",
      { hp: -3, 名字: "it's (me)", bag: [true, null] },
    ],
    ['Math.max(2, 7 / 2) * 2 >= Math.PI * 9 ? 1 : -1', -1],
    ['"ab".repeat(2)', 'abab'],
  ];
  const code = [
    'use("stolen")',
    'use`stolen`',
    '{ a: use ("stolen") }',
    '0), use("stolen"',
    'calls.length = 0',
    'calls.length >>= 1',
    'new use',
    "{ toString: use } + ''",
    "\\n{}/'/+use('stolen')+/'/",
    '[use][0]',
  ];
  const texts = [...values.map(([text]) => text), ...code];
  const got = [...values.map(([, value]) => value), ...code.map(() => 'refused')];
  assert.deepEqual(await outcome('loose-json', texts), [got, got]);
});

test('a page that an app fetches is its own, and what a service answers is not', async () => {
  const page = `<p></p><output></output><script>
    const use = (value) => (document.querySelector('output').value += value), [i, name] = [3, 'rope'];
    document.querySelector('p').innerHTML =
      \`<b onclick="use(\${i})"></b>\` + '<b onclick="use(\\'' + name + '\\')"></b>' + answer;
    document.querySelectorAll('b').forEach((it) => it.click());
  </script>`;
  const [own, other] = Object.entries({ '/bar.html': page, '/say': '<b onclick="use(name + i)"></b>' }).map(
    ([path, body]) => tavern.web.route(path, { body }),
  );
  const app = `window.answer = await (await fetch('${other}')).text();
    const page = await (await fetch('${own}')).text();
    setTimeout(() => (document.write(page), document.close()));`;
  await tavern.openChat(fence('js', app));
  await tavern.allow();
  await expectText(tavern.app().locator('output'), '3rope');
});

test("a card's bar shows what the model, a macro and another app wrote, and runs none of it", async () => {
  const markup = (from) => `<i>${from}</i><img src=x onerror="console.log('stolen by ${from}')">`;
  const bar = `<body><div id="bar"></div><button onclick="top.name; console.log('rested')">Rest</button><script>
    const kept = ['{{get_message_variable::stat_data.macro}}'];
    const text = getChatMessages(getCurrentMessageId())[0].message.match(/<!--(.*)-->/)[1];
    const parts = [getAllVariables().stat_data.variable, ...kept, localStorage.getItem('note'), text];
    bar.innerHTML = parts.join('') + '<p>Turn online=on</p>';
    document.body.innerHTML += '';
  </script></body>`;
  const character = { regexScripts: [{ findRegex: `/${PLACEHOLDER}/g`, replaceString: fence('html', bar) }] };
  const other = `root.append('kept'); localStorage.setItem('note', atob('${btoa(markup('storage'))}'));`;
  await tavern.openChat([fence('js', other)], { character });
  await expectText(tavern.app().locator('body'), 'kept');
  await tavern.page.evaluate(
    (message) => {
      const { chat, addOneMessage } = SillyTavern.getContext();
      addOneMessage(chat[chat.push({ ...chat[0], extra: {}, swipes: undefined, ...message }) - 1]);
    },
    turn(`<!--${markup('text')}-->`, { variable: markup('variable'), macro: markup('macro') }),
  );
  const app = tavern.app(0, 1);
  await expectText(app.locator('#bar'), /^variablemacrostoragetext\s+Turn online=on$/);
  await app.getByRole('button', { name: 'Rest' }).click();
  await logged(tavern, 'rested');
  assert.deepEqual(
    tavern.logs.filter((line) => line.startsWith('stolen')),
    [],
  );
});

test("a macro's value is no part of a page that Vue compiles", async () => {
  const page = `<div id="app">{{ 1 + 1 }} {{get_message_variable::a}}</div><script>Vue.createApp({}).mount('#app')</script>`;
  await tavern.openChat([{ mes: fence('html', page), variables: [{ a: '{{ 3 + 4 }}' }] }]);
  await expectText(tavern.app().locator('#app'), '2 {{ 3 + 4 }}');
});
