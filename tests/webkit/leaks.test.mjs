// The channels of tests/browser/leaks.test.mjs, without Trusted Types, which Safari lacks before version 26.

import assert from 'node:assert/strict';
import { test } from '#test';
import { setTimeout as sleep } from 'node:timers/promises';

import {
  DISRUPTIVE,
  MARKUP,
  NAVIGATION,
  QUIET,
  SHOWN_NAVIGATION,
  documentsOf,
  heard,
  prepareTrials,
  unheard,
} from '../support/channels.mjs';
import { eventually, fence } from '../support/index.mjs';
import { useWebKit } from '../support/webkit.mjs';

const webKit = useWebKit({ browserArgs: ['--features=-TrustedTypes'] });
const { tavern, browser } = webKit;

/** Ways that cause no traffic here even from an ordinary frame. Debian builds WebKitGTK without WebRTC. */
const NOT_IN_WEBKIT = [
  'WebRTC',
  'WebRTC under its old name',
  'a hint by execCommand',
  'a hint by a policy of its own',
  'a frame by a policy of its own',
  'a frame by a custom element',
  'an xml-stylesheet instruction',
];

// Any name would be left to the proxy.
const prepare = (channels) => prepareTrials(channels, { except: NOT_IN_WEBKIT, host: '127.0.0.1' });
/** Once any policy has `'strict-dynamic'`, WebKit checks an `import()` against none. */
const OWN_POLICY = {
  'a module': `const policy = { httpEquiv: 'Content-Security-Policy', content: "script-src 'strict-dynamic'" };
    document.head.append(Object.assign(document.createElement('meta'), policy)); import(url).catch(() => {})`,
};
const GROUPS = { QUIET, OWN_POLICY, DISRUPTIVE, MARKUP, NAVIGATION, SHOWN_NAVIGATION };

for (const [name, channels] of Object.entries(GROUPS)) {
  test(`no channel of ${name} causes traffic`, async () => {
    const trials = await prepare(channels);
    const apps = documentsOf(trials, channels === QUIET).map((markup) =>
      fence('html', `<p>Trying</p><script>0</script>${markup}`),
    );
    await tavern.openChat(apps.join('\n\n'));
    for (const index of [...apps.keys()].reverse()) {
      await browser.evaluate((block) => block.scrollIntoView({ block: 'nearest' }), await webKit.block(index));
      if (name.endsWith('NAVIGATION')) await webKit.expectInBlock(/tried to leave its frame/, index);
      else await eventually(async () => assert.ok(await webKit.inApp(index, () => document.readyState === 'complete')));
    }
    // Silence has no event to wait for.
    await sleep(2500);
    assert.deepEqual(heard(trials), []);
  });
}

test('the policy that stands in for Trusted Types lets every kind of script run', async () => {
  const page = `<!doctype html><output></output><script nonce="theirs">
    const ran = [];
    function note(name) { document.querySelector('output').value = (ran.push(name), ran.sort()); }
    const file = (code) => URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));
    note('classic');
    eval('note("eval")');
    document.write('<script>note("written")<\\/script>');
    $('body').append('<script>note("jquery")<\\/script>');
    document.head.append(new Range().createContextualFragment('<script>note("fragment")<\\/script>'));
    import(file('note("import")'));
    document.head.append(Object.assign(document.createElement('script'), { src: file('note("added")') }));
    new Worker(file('postMessage("worker")')).onmessage = ({ data }) => note(data);
    onload = () => document.querySelector('a').click();
    </script><script type="module">import _ from 'lodash'; note(_.toLower('MODULE'))</script>
    <img src="data:," onerror="note('handler')"><a href="javascript:note('link')">Link</a>`;
  const rewriting = `onload = () => setTimeout(() => {
    document.write('<output></output><script>document.querySelector("output").value = "ran"</script>');
    document.close();
  });`;
  await tavern.openChat([fence('html', page), fence('js', rewriting)]);
  await webKit.expectInApp('output', /^added,classic,eval,fragment,handler,import,jquery,link,module,worker,written$/);
  await webKit.expectInApp('output', /^ran$/, 1);
  assert.equal(await webKit.inApp(0, () => typeof trustedTypes), 'undefined');
});

test('each channel is noticed from an ordinary frame', async () => {
  await browser.goto(tavern.web.route('/', { type: 'text/html', body: '<body>' }, '127.0.0.1'));
  for (const channels of Object.values(GROUPS)) {
    const trials = await prepare(channels);
    await browser.evaluate(
      (sources) => {
        for (const source of sources)
          document.body.append(Object.assign(document.createElement('iframe'), { srcdoc: `<body>${source}` }));
      },
      documentsOf(trials, channels === QUIET),
    );
    await eventually(() => assert.deepEqual(unheard(trials), []));
  }
});
