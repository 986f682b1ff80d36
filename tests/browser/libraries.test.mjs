// Every library of the catalog really works, and loads only for an app that wants it.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from '#test';

import { libraries } from '../../scripts/lib/paths.mjs';
import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const CANVAS = `const canvas = root.appendChild(document.createElement('canvas'));`;

/** Apps that each paint the middle of a canvas red. */
const PAINTERS = {
  'Chart.js': `${CANVAS} new Chart(canvas, { type: 'bar', data: { labels: ['a'], datasets: [{ data: [1], backgroundColor: 'red' }] } });`,
  'Three.js': `${CANVAS} const scene = new THREE.Scene(), camera = new THREE.PerspectiveCamera();
    scene.add(new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial({ color: 'red' })));
    camera.position.z = 3;
    new THREE.OrbitControls(camera, canvas).update();
    new THREE.WebGLRenderer({ canvas, preserveDrawingBuffer: true }).render(scene, camera);`,
  'p5.js as an instance': `new p5((p) => { p.setup = () => { p.createCanvas(50, 50); p.background('red'); }; }, root);`,
  'p5.js in global mode': `function setup() { createCanvas(50, 50); } function draw() { background('red'); }`,
  'p5.js in a script that awaits': `const shade = await new Promise((done) => setTimeout(done, 300, 'red'));
    function setup() { createCanvas(50, 50); background(shade); }`,
  ECharts: `echarts.init(root, null, { width: 100, height: 100 }).setOption({ series: [{ type: 'pie', center: ['40%', '50%'], data: [1], color: 'red', label: { show: false } }] });`,
  'Canvas Confetti': `${CANVAS} confetti.create(canvas)({ particleCount: 1, colors: ['#ff0000'], shapes: ['circle'], flat: true, scalar: 9, startVelocity: 0, gravity: 0, ticks: 1e9 });`,
  'Matter.js': `const engine = Matter.Engine.create();
    Matter.Composite.add(engine.world, Matter.Bodies.circle(50, 50, 30, { render: { fillStyle: 'red' } }));
    Matter.Render.run(Matter.Render.create({ element: root, engine, options: { width: 100, height: 100, wireframes: false } }));`,
};

/** Apps that each show "42" in an `output`. */
const WRITERS = {
  D3: `d3.select(root).append('output').text(d3.sum([40, 2]));`,
  'Anime.js': `root.innerHTML = '<output>0</output>'; anime({ targets: 'output', innerHTML: [0, 42], round: 1, duration: 50 });`,
  GSAP: `root.innerHTML = '<output>0</output>'; gsap.to('output', { innerText: 42, duration: 0.05 });`,
  'jQuery and its UI': `$(() => $('<output>').appendTo(root).slider({ value: 42 }).append($('output').slider('value')));`,
  'Lodash, YAML, JSON5 and Zod': `const { a } = z.object({ a: z.coerce.number() }).parse(YAML.parse(YAML.stringify(JSON5.parse("{a:'41'}"))));
    root.innerHTML = '<output>' + _.add(a, 1);`,
  'Vue and its router': `const router = VueRouter.createRouter({ history: VueRouter.createMemoryHistory(), routes: [{ path: '/', component: { template: '<output>{{ 6 * 7 }}</output>' } }] });
    Vue.createApp({ template: '<router-view/>' }).use(router).mount(root);`,
  'React, Marked and js-yaml': `const __html = marked.parse(jsyaml.load('text: "**42**"').text);
    ReactDOM.createRoot(root).render(React.createElement('output', { dangerouslySetInnerHTML: { __html } }));`,
  Showdown: `root.innerHTML = '<output>' + new showdown.Converter().makeHtml('**42**');`,
};

describe('with the libraries installed', () => {
  const tavern = useTavern({ browserArgs: ['--enable-unsafe-swiftshader'] });
  const style = (selector, name) =>
    tavern
      .app()
      .locator(selector)
      .evaluate((element, name) => getComputedStyle(element)[name], name);

  for (const [name, source] of Object.entries(PAINTERS)) {
    test(`${name} draws`, async () => {
      await tavern.openChat([fence('js', source)]);
      const middle = (canvas) => {
        const copy = new OffscreenCanvas(1, 1).getContext('2d');
        copy.drawImage(canvas, -canvas.width >> 1, -canvas.height >> 1);
        return [...copy.getImageData(0, 0, 1, 1).data];
      };
      await eventually(async () =>
        assert.deepEqual(await tavern.app().locator('canvas').evaluate(middle), [255, 0, 0, 255]),
      );
    });
  }

  for (const [name, source] of Object.entries(WRITERS)) {
    test(`${name} can be used with no script tag`, async () => {
      await tavern.openChat([fence('js', source)]);
      await expectText(tavern.app().locator('output'), '42');
    });
  }

  test('toastr shows its message', async () => {
    await tavern.openChat([fence('js', `root.append('Bar'); toastr.info('Saved', '', { timeOut: 0 });`)]);
    await tavern.app().getByText('Saved').waitFor();
  });

  test("a bundle's imports come from the catalog, and share the ambient Vue", async () => {
    const cdn = (name) => `'https://testingcf.jsdelivr.net/npm/${name}/+esm'`;
    await tavern.openChat([
      fence(
        'html',
        `<div id="app"></div><script type="module">
import { createPinia, defineStore } from ${cdn('pinia')};
import { z } from ${cdn('zod')};
import JSON5 from ${cdn('json5')};
import { klona } from ${cdn('klona')};
import waitUntil, { TimeoutError } from ${cdn('async-wait-until')};
import { gsap } from ${cdn('gsap')};
import { jsonrepair } from ${cdn('jsonrepair')};
import { compare } from ${cdn('compare-versions')};
import { debounce } from ${cdn('perfect-debounce')};
import { createHooks } from ${cdn('hookable')};
import { createBirpc } from ${cdn('birpc')};
import { Chart, registerables } from 'chart.js';
Chart.register(...registerables);
const { default: _ } = await import(${cdn('lodash')});
const useStore = defineStore('store', () => ({ n: Vue.ref(0) }));
Vue.createApp(() => Vue.h('output', useStore().n)).use(createPinia()).mount('#app');
await waitUntil(() => TimeoutError && createHooks() && createBirpc && compare('1.10', '1.9', '>'));
const text = await debounce(jsonrepair)('{n:40');
useStore().n = z.number().parse(klona(JSON5.parse(text)).n) + _.sum([gsap.utils.clamp(0, 2, 9)]);</script>`,
      ),
    ]);
    await expectText(tavern.app().locator('output'), '42');
  });

  test('a script tag for a CDN works in markup and when a script adds it', async () => {
    await tavern.openChat([
      fence(
        'html',
        `<script src="https://cdn.bootcdn.net/ajax/libs/vue/2.6.14/vue.min.js"></script>
<output>{{ n }}</output><script>
const app = new Vue({ el: 'output', data: { n: 0 } }), script = document.createElement('script');
script.src = 'https://d3js.org/d3.v7.min.js';
script.onload = () => (app.n = window['d' + 3].sum([40, 2]));
document.head.append(script);</script>`,
      ),
    ]);
    await expectText(tavern.app().locator('output'), '42');
  });

  test("jQuery's getScript loads a library of the catalog", async () => {
    await tavern.openChat([
      fence(
        'html',
        `<output></output><script>
$.getScript('https://d3js.org/d3.v7.min.js', () => $('output').text(window['d' + 3].sum([40, 2])));</script>`,
      ),
    ]);
    await expectText(tavern.app().locator('output'), '42');
  });

  test("Tailwind styles its classes, with version 3's configuration too", async () => {
    await tavern.openChat([
      fence(
        'html',
        `<p class="p-4 text-ink bg-black bg-opacity-50"><b class="bg-black">Styled</b></p>
<script>tailwind.config = { theme: { extend: { colors: { ink: '#010203' } } } };</script>`,
      ),
    ]);
    await eventually(async () =>
      assert.deepEqual([await style('p', 'padding'), await style('p', 'color')], ['16px', 'rgb(1, 2, 3)']),
    );
    assert.deepEqual(
      [await style('p', 'backgroundColor'), await style('b', 'backgroundColor')],
      ['color(srgb 0 0 0 / 0.5)', 'rgb(0, 0, 0)'],
    );
  });

  test("Font Awesome's icons have their font", async () => {
    await tavern.openChat([
      fence('html', '<i class="fa-solid fa-heart"></i><i class="fab fa-github"></i><script>0</script>'),
    ]);
    const loaded = () =>
      [...document.fonts]
        .filter((face) => face.status === 'loaded')
        .flatMap((face) => face.family.match(/Font Awesome[^"]*/) ?? [])
        .sort();
    await eventually(async () =>
      assert.deepEqual(await (await tavern.appFrame()).evaluate(loaded), [
        'Font Awesome 6 Brands',
        'Font Awesome 6 Free',
      ]),
    );
  });

  test('a library is loaded when it is declared, and not for a neighbour', async () => {
    const probe = `root.textContent = ['d3', 'Matter', 'jQuery'].filter((name) => name in window).join() || 'none';`;
    await tavern.openChat([
      fence('ember', `version: 2\nruntime: javascript\nlibraries: [d3]\n---\n${probe}`),
      fence('js', `---\nlibs: [matter]\n---\n${probe}`),
      fence('js', probe),
    ]);
    for (const [index, found] of ['d3', 'Matter', 'none'].entries())
      await expectText(tavern.app(index).locator('body'), found);
  });
});

describe('in a bare install', () => {
  const tavern = useTavern({ libraries: false });

  const read = (file) => fs.readFileSync(path.join(libraries, file.replace(/^\/?npm\//, '')), 'utf8');

  /** Stands in for the mirrors, and gives the addresses that they were asked for. Where `alter` gives nothing, they hang. */
  async function serveCdn(alter) {
    const asked = [];
    await tavern.page.unrouteAll();
    await tavern.page.route(/^https:/, (route) => {
      const { href, host, pathname } = new URL(route.request().url());
      asked.push(href);
      const joined = /^\/combine\/(.*)/.exec(pathname)?.[1].split(',');
      const body = alter(joined ? `/**\n * Joined.\n */\n${joined.map(read).join('\n;\n')}` : read(pathname), host);
      return body && route.fulfill({ headers: { 'access-control-allow-origin': '*' }, body });
    });
    return asked;
  }

  test('a library is downloaded once, after asking', async () => {
    const asked = await serveCdn((code) => code);
    await tavern.openChat([fence('js', WRITERS.D3)]);
    await tavern
      .block()
      .getByText(/needs D3/)
      .waitFor();
    assert.deepEqual(asked, []);
    await tavern.allow();
    await expectText(tavern.app().locator('output'), '42');
    assert.equal(asked.splice(0)[0], 'https://cdn.jsdelivr.net/npm/d3@7.9.0/dist/d3.min.js');
    await tavern.reload();
    await expectText(tavern.app().locator('output'), '42');
    assert.deepEqual(asked, []);
  });

  test('libraries of many files ask once, come joined, and are kept', async () => {
    const asked = await serveCdn((code) => code);
    await tavern.openChat([fence('js', `root.textContent = z.number().parse(YAML.parse('a: 42').a);`)]);
    await tavern.allow();
    await expectText(tavern.app().locator('body'), '42');
    assert.equal(new Set(asked.splice(0).map((url) => new URL(url).pathname)).size, 6);
    await tavern.reload();
    await expectText(tavern.app().locator('body'), '42');
    assert.deepEqual(asked, []);
  });

  test('past mirrors that hang or lie, the one that works is found and is first after a reload', async () => {
    const answers = { 'testingcf.jsdelivr.net': () => 'Sign in', 'cdn.jsdmirror.com': (code) => code };
    const asked = await serveCdn((code, host) => answers[host]?.(code));
    await tavern.openChat([fence('js', WRITERS.GSAP)]);
    await tavern.allow();
    await expectText(tavern.app().locator('output'), '42');
    await tavern.reload();
    asked.length = 0;
    await tavern.openChat([fence('js', WRITERS.Showdown)]);
    await tavern.allow();
    await expectText(tavern.app().locator('output'), '42');
    assert.match(asked[0], /^https:\/\/cdn\.jsdmirror\.com\//);
  });

  test('an altered download never runs, and the card says which library it was', async () => {
    await serveCdn((code) => `${code};console.log('altered code ran')`);
    await tavern.openChat([fence('js', WRITERS['Anime.js'])]);
    await tavern.allow();
    await tavern
      .block()
      .getByText(/Anime\.js could not be downloaded/)
      .waitFor();
    assert.ok(!tavern.logs.includes('altered code ran'));
  });
});
