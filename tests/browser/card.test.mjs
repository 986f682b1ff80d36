import assert from 'node:assert/strict';
import { test } from '#test';

import { buttons, declared, expectFrames, output, pressInBar } from '../support/apps.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();

const frameHeight = (index) =>
  tavern
    .block(index)
    .locator('iframe')
    .evaluate((frame) => frame.offsetHeight);
const expectHeight = (height, index) => eventually(async () => assert.equal(await frameHeight(index), height));

test('fences run as people write them, and source arrives intact', async () => {
  const source = `root.textContent = '</script> &amp; <!-- "q" *x* ' + 1;`;
  const forms = [
    `~~~JavaScript  \n${source}\n~~~`,
    `\`\`\`\`JS\r\n${source}\r\n\`\`\`\` \r\n---`,
    `> Quoted:\n> \`\`\`js\n> ${source}\n> \`\`\`\n> Still quoted.`,
    `1. Listed:\n\n   \`\`\`js\n   ${source}\n   \`\`\`\n2. Next.`,
    `\`\`\`ember\n{"version": 2, "runtime": "javascript"}\n---\n${source}\n\`\`\``,
  ];
  await tavern.openChat(forms);
  for (const index of forms.keys())
    await expectText(tavern.app(0, index).locator('body'), '</script> &amp; <!-- "q" *x* 1');
  assert.equal(await tavern.message(1).locator('h2').count(), 0);
  assert.equal(await tavern.message(2).locator('blockquote [data-ember-slot]').count(), 1);
});

test('a quoted fence and a fence in reasoning do not run', async () => {
  const app = fence('js', `root.append('ran');`);
  await tavern.openChat([
    fence('markdown', app),
    { mes: 'Said.', extra: { reasoning: app } },
    `<think>\n${app}\n</think>\nSaid.`,
    app,
  ]);
  await expectText(tavern.app(0, 3).locator('body'), 'ran');
  assert.equal(await tavern.page.locator('[data-ember-slot]').count(), 1);
});

test('fifty blocks in one message all run, and a bad one harms none of them', async () => {
  const blocks = Array.from({ length: 50 }, (_, index) =>
    index === 1 ? fence('ember', 'version: [\n---\nx') : fence('js', `root.append(${index});`),
  );
  await tavern.openChat([blocks.join('\n\n')]);
  for (const index of [49, 25, 2, 0]) {
    await tavern.block(index).scrollIntoViewIfNeeded();
    await expectText(tavern.app(index).locator('body'), String(index));
  }
  await tavern.block(1).getByText('version: [').waitFor();
});

test('a frame follows its content up and down, with nothing to scroll', async () => {
  await tavern.openChat([fence('html', '<div id="box" style="height: 300px; margin: 10px"></div><script>0</script>')]);
  await expectHeight(320);
  const frame = await tavern.appFrame();
  for (const height of [900, 40]) {
    await frame.evaluate((height) => (document.querySelector('#box').style.height = `${height}px`), height);
    await expectHeight(height + 20);
  }
  await frame.evaluate(() =>
    Object.assign(document.querySelector('#box').style, { transition: 'height 1s linear', height: '500px' }),
  );
  await expectHeight(520);
  await eventually(async () =>
    assert.equal(await frame.evaluate(() => document.documentElement.scrollHeight - innerHeight), 0),
  );
});

test('an app knows its width from its first line, also while its chat is still opening', async () => {
  for (const length of [1, 10, 100]) {
    await tavern.openChat(Array(length).fill(fence('js', 'root.append(innerWidth);')));
    const width = await tavern
      .block(length - 1)
      .locator('iframe')
      .evaluate((frame) => frame.offsetWidth);
    await expectText(tavern.app(length - 1).locator('body'), String(width));
  }
});

test('an app has room inside an element that shrinks to fit', async () => {
  await tavern.openChat([
    `<div style="display: inline-block">\n\n*Map*\n\n${fence('js', 'root.append(innerWidth);')}\n\n</div>`,
  ]);
  await expectText(tavern.app().locator('body'), '300');
});

test('pages that size themselves by the viewport settle, and get room', async () => {
  const pages = {
    'min-height': '<body style="min-height: 100vh; padding: 20px; box-sizing: content-box"><p>Sky</p>',
    'header and 100vh': '<style>main { height: 100vh }</style><h1>Sky</h1><main></main>',
    'height: 100%': '<style>html, body { height: 100% }</style><p>Sky</p>',
    fixed: '<div style="position: fixed; inset: 0; background: teal">Sky</div>',
    script: '<div id="sky">Sky</div><script>(onresize = () => (sky.style.height = innerHeight + 30 + "px"))()</script>',
  };
  for (const [name, page] of Object.entries(pages)) {
    await tavern.openChat([fence('html', `${page}<script>0</script>`)]);
    await tavern.app().getByText('Sky').waitFor();
    const height = await eventually(async () => {
      const first = await frameHeight();
      await tavern.page.waitForTimeout(600);
      assert.equal(await frameHeight(), first, name);
      return first;
    });
    assert.ok(height >= 600 && height <= 900, `${name}: ${height}`);
  }
});

test('a page that centres more than fits loses neither its top nor its left', async () => {
  const card = '<main style="flex: none; width: 900px; height: 900px"></main>';
  const centring = [
    'display: flex; align-items: center; justify-content: center',
    'display: grid; place-content: center; overflow-y: hidden',
  ];
  const pages = centring.flatMap((css) => [
    `<body style="height: 100vh; ${css}">${card}`,
    `<div style="height: 100vh; ${css}">${card}</div>`,
  ]);
  for (const page of pages) {
    await tavern.openChat([fence('html', `${page}<script>0</script>`)]);
    await expectHeight(900);
    assert.deepEqual(
      await tavern
        .app()
        .locator('main')
        .evaluate((main) => [main.offsetLeft, main.offsetTop]),
      [0, 0],
      page,
    );
  }
});

test('prose between an unfenced script and its markup stays in the message, as Markdown', async () => {
  const markup = `<div id="hp" onclick="show()">?</div>`;
  const script = `<script>function show() { document.getElementById('hp').textContent = 7; }</script>`;
  await tavern.openChat([
    `${markup}\n\n*She waits.*\n\n${script}\n\nEnd.`,
    `${script}\n\n*She waits.*\n\n${markup}\n\nEnd.`,
  ]);
  for (const [id, order] of [
    ['app', 'She waits.', 'End.'],
    ['She waits.', 'app', 'End.'],
  ].entries()) {
    await tavern.app(0, id).getByText('?').click();
    await expectText(tavern.app(0, id).locator('body'), '7');
    await expectText(tavern.message(id).locator('em'), 'She waits.');
    assert.deepEqual(
      await tavern.message(id).evaluate((text) => [...text.children].map((part) => part.textContent.trim() || 'app')),
      order,
    );
  }
});

test('viewport units refer to the stage in any property', async () => {
  const expected = {
    '--tall: 50vh; height: var(--tall)': 320,
    'padding: 10vh 0': 128,
    'display: grid; grid-template-rows: 30dvh 20vh': 320,
    'height: 25vh; margin-top: -5vh': 128,
    'width: 10px; height: 10vmax': 64,
  };
  await tavern.openChat([
    Object.keys(expected)
      .map((css) => fence('html', `<style>main { ${css} }</style><main></main><script>0</script>`))
      .join('\n'),
  ]);
  for (const [index, height] of Object.values(expected).entries()) {
    await tavern.block(index).scrollIntoViewIfNeeded();
    await expectHeight(height, index);
  }
});

test('a low app makes room for a dialog while it is open, and none for falling snow', async () => {
  await tavern.openChat([
    fence(
      'html',
      `<style>i { position: absolute; animation: fall 1s infinite } @keyframes fall { from { top: 900px } to { top: 950px } }</style>
<div style="height: 80px"><button onclick="own.hidden = false">Own</button><button onclick="native.showModal()">Native</button><i>*</i></div>
<div id="own" hidden style="position: fixed; inset: 0"><button onclick="own.hidden = true">Close</button></div>
<dialog id="native"><button onclick="native.close()">Close</button></dialog>`,
    ),
  ]);
  for (const name of ['Own', 'Native']) {
    await expectHeight(80);
    await tavern.app().getByRole('button', { name }).click();
    await expectHeight(640);
    await tavern.app().getByRole('button', { name: 'Close' }).click();
  }
  await expectHeight(80);
});

test("an app takes the theme's colour and font on a transparent ground, and follows a change", async () => {
  await tavern.openChat([fence('js', `root.append('Plain text');`)]);
  const frame = await tavern.appFrame();
  const look = (element) => ['color', 'fontFamily', 'fontSize'].map((name) => getComputedStyle(element)[name]);
  for (const theme of ['light', 'dark']) {
    await tavern.setTheme(theme);
    await eventually(async () =>
      assert.deepEqual(await frame.locator('body').evaluate(look), await tavern.message(0).evaluate(look)),
    );
  }
  assert.equal(await frame.evaluate(() => getComputedStyle(document.body).backgroundColor), 'rgba(0, 0, 0, 0)');
  await eventually(async () =>
    assert.ok(await frame.evaluate(() => [...document.fonts].some(({ status }) => status === 'loaded'))),
  );
});

test('text stays readable on a background that the author chose for black text', async () => {
  await tavern.openChat([
    fence(
      'html',
      '<body style="background: #fff"><p>Plain</p><p style="color: #eee; background: #ddd">Meant</p><script>0</script>',
    ),
  ]);
  const colour = (text) =>
    tavern
      .app()
      .getByText(text)
      .evaluate((element) => getComputedStyle(element).color);
  await eventually(async () =>
    assert.deepEqual([await colour('Plain'), await colour('Meant')], ['rgb(26, 26, 26)', 'rgb(238, 238, 238)']),
  );
});

test('a failure shows its cause, its line and the source, all as text', async () => {
  await tavern.openChat([
    declared(`const fine = 1;\nthrow new Error('<img src=x> broke');`),
    fence('js', 'const a = 1;\nlet = = 2;'),
    fence('js', 'const quiet = 1;'),
  ]);
  await expectText(tavern.block(0).getByRole('status'), /^Line 7: .*<img src=x> broke$/);
  await expectText(tavern.block(0).locator('mark'), `throw new Error('<img src=x> broke');`);
  await expectText(tavern.block(1).locator('mark'), 'let = = 2;');
  await tavern.block(2).getByText('const quiet = 1;').waitFor();
});

test('a choice can be made and allowed by keyboard alone', async () => {
  await tavern.openChat([declared(buttons({ Send: `ember.submit({ text: 'North' })` }))]);
  await tavern.app().getByRole('button').waitFor();
  const { keyboard } = tavern.page;
  await tavern.block().getByRole('button', { name: 'Inspect' }).focus();
  await keyboard.press('Shift+Tab');
  await tavern.app().locator('button:focus').waitFor();
  await keyboard.press('Enter');
  await tavern.block().getByRole('button', { name: 'Allow', exact: true, disabled: false }).waitFor();
  await keyboard.press('Tab');
  await eventually(async () =>
    assert.equal(
      await tavern.page.evaluate(() => document.activeElement.shadowRoot?.activeElement.textContent),
      'Allow',
    ),
  );
  await keyboard.press('Enter');
  await expectText(output(tavern), /"submitted":true/);
});

test('full screen keeps the app running, and Escape leaves it wherever the focus is', async () => {
  await tavern.openChat([fence('html', '<input aria-label="Name"><script>0</script>')]);
  await tavern.block().locator('.stage[style]').waitFor();
  await tavern
    .app()
    .getByLabel('Name')
    .evaluate((input) => (input.value = 'Mira'));
  const before = await frameHeight();
  const focusers = [
    () => tavern.app().getByLabel('Name').click(),
    () => tavern.page.evaluate(() => document.activeElement.blur()),
    () => undefined,
  ];
  for (const moveFocus of focusers) {
    await pressInBar(tavern.block(), 'Full screen');
    await expectHeight(900 - 44);
    await moveFocus();
    await tavern.page.keyboard.press('Escape');
    await expectHeight(before);
  }
  assert.equal(await tavern.app().getByLabel('Name').inputValue(), 'Mira');
  await expectFrames(tavern, 1);
});

test('static HTML stays readable too, and large text gets taller lines', async () => {
  await tavern.openChat([
    fence('html', '<div style="background: #fff; font-size: 40px"><p>Plain</p><p style="color: #eee">Meant</p></div>'),
  ]);
  const style = (text, name) =>
    tavern
      .block()
      .getByText(text)
      .evaluate((element, name) => getComputedStyle(element)[name], name);
  await eventually(async () =>
    assert.deepEqual(
      [await style('Plain', 'color'), await style('Meant', 'color')],
      ['rgb(26, 26, 26)', 'rgb(238, 238, 238)'],
    ),
  );
  assert.equal(await style('Plain', 'lineHeight'), '60px');
});

test('static HTML in view stays readable when the theme changes', async () => {
  await tavern.openChat([fence('html', '<div style="background: #111"><p>Plain</p></div>')]);
  for (const [theme, colour] of [
    ['dark', 'rgb(220, 220, 210)'],
    ['light', 'rgb(242, 242, 242)'],
    ['dark', 'rgb(220, 220, 210)'],
  ]) {
    await tavern.setTheme(theme);
    await eventually(async () =>
      assert.equal(
        await tavern
          .block()
          .getByText('Plain')
          .evaluate((element) => getComputedStyle(element).color),
        colour,
      ),
    );
  }
});

test("static HTML has SillyTavern's icons", async () => {
  await tavern.openChat([
    fence('html', '<style>p { margin: 0 }</style><p><i class="fa-solid fa-heart"></i> Health</p>'),
  ]);
  assert.match(
    await tavern
      .block()
      .locator('i')
      .evaluate((icon) => getComputedStyle(icon, '::before').content),
    /\uf004/,
  );
});
