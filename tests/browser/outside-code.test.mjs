// Code from elsewhere runs from a kept copy, in each of the ways that a page can load it.

import assert from 'node:assert/strict';
import { test } from '#test';

import { eventually, expectText, fence, useTavern } from '../support/index.mjs';
import { click, inspect, storedFile } from '../support/interface.mjs';

const tavern = useTavern();

const script = (path, body) => tavern.web.route(path, { type: 'text/javascript', body });
const shows = (text) => expectText(tavern.app().locator('output'), text);
const SAY = `function say(word) { document.querySelector('output').append(word + ' '); }`;

test('modules, scripts and a stylesheet load after one question, and later with none and no network', async () => {
  const main = script(
    '/app/main.js',
    `import { two } from './two.js'; import dice from 'dice';
export const one = () => 'cycle';
say(two()); say(dice); say(_.sum([1, 2]));
const name = './lazy.js';
say((await import(\`\${name}?t=\${Date.now()}\`)).default);
await import(new URL('other.js', import.meta.url)).catch(({ message }) => say(/is not loaded/.test(message)));
await new Promise((done) => $.getScript('${script('/late.js', `say('late')`)}', done));
say(getComputedStyle(document.querySelector('output')).order);`,
  );
  script('/app/two.js', `import { one } from '/app/main.js?v=1'; export const two = () => one();`);
  script('/app/lazy.js', `export default 'lazy';`);
  const page = `<link rel="stylesheet" href="${tavern.web.route('/look.css', { body: 'output { order: 7 }' })}">
<script type="importmap">{ "imports": { "dice": "${script('/dice.js', 'export default "mapped"')}" } }</script>
<output></output><script src="${script('/say.js', SAY)}" onload="say('tag')"></script><script>say('inline')</script>
<script type="module">for (const url of ['${main}?v=1']) await import(\`\${url}&t=\${Date.now()}\`)</script>`;
  await tavern.openChat([fence('html', page)]);
  await tavern.block().getByText('needs code from').waitFor();
  assert.deepEqual(tavern.web.requests, []);
  await tavern.allow();
  await shows('tag inline cycle mapped 3 lazy true late 7');

  assert.equal(await tavern.block().locator('.fault').count(), 0);
  await eventually(() => assert.equal(Object.keys(storedFile(tavern, 'outside-code').pins).length, 7));
  tavern.web.reset();
  await tavern.reload();
  await tavern.openChat([fence('html', page)]);
  await shows('tag inline cycle mapped 3 lazy true late 7');
  assert.deepEqual(tavern.web.requests, []);
});

test('a page that jQuery loads gets its scripts, libraries and macros, and can be updated', async () => {
  const serve = (word) =>
    tavern.web.route('/bar/index.html', {
      type: 'text/html',
      body: `<head><script type="module">say(typeof Vue.ref)</script></head>
<body><output>{{get_message_variable::mood}} </output><script>${SAY} say('${word}')</script><iframe></iframe></body>`,
    });
  const mes = fence('html', `<body><script>$('body').load('${serve('old')}')</script></body>`);
  await tavern.openChat([{ mes, variables: [{ mood: '<b>calm' }] }]);
  await tavern.allow();
  await shows('<b>calm old function');
  assert.equal(await tavern.app().locator('iframe').count(), 0);

  serve('new');
  const inspector = await inspect(tavern);
  await click(inspector, 'Check for updates');
  await click(inspector, 'Update');
  await shows('<b>calm new function');
  await click(inspector, 'Go back to the earlier version');
  await shows('<b>calm old function');
});

test('a denied script stays out until the answer is changed, and its errors name it', async () => {
  const address = script('/faulty.js', '\n\nmissing();');
  await tavern.openChat([fence('html', `<p>Text</p><script src="${address}"></script>`)]);
  await tavern.deny();
  await expectText(tavern.block().getByRole('status'), /faulty\.js is not loaded: you chose not to download it/);
  assert.deepEqual(tavern.web.requests, []);
  await click(tavern.block(), 'Denied. Change…');
  await tavern.allow();
  await expectText(tavern.block().getByRole('status'), /^ReferenceError: missing .*faulty\.js, line 3\)/);
});
