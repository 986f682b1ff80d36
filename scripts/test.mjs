// npm test                 linters, Rust tests and the usual browser tests
// npm test -- --all        those and the rest of tests/
// npm test -- --webkit     only the tests for WebKitGTK, which needs Linux
// npm test -- FILE...      only those test files
// npm test -- --rust       only rustfmt, clippy and the Rust tests

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';

import { build } from './lib/build.mjs';
import { LINTERS, lint } from './lib/linters.mjs';
import { findConformance, root, scratch, useDevBuild } from './lib/paths.mjs';
import { offerServers } from './lib/servers.mjs';
import { ensureBrowser, ensureLibraries, ensurePackages } from './lib/setup.mjs';
import { Problem, main, run } from './lib/shell.mjs';
import { ensureSillyTavern } from './lib/sillytavern.mjs';
import { AT_ONCE, runTestFiles } from './lib/test-files.mjs';

const RUST_LINTERS = ['rustfmt', 'clippy', 'library'];
const inBrowser = (name) => path.join('tests', 'browser', `${name}.test.mjs`);
const IN_FIREFOX = ['smoke', 'isolation'].map(inBrowser);

/** Two cores cannot do these too within twenty minutes. Most of their time goes to loading the page. */
const ONLY_WITH_ALL = {
  chromium:
    'following gallery inspector install leaving libraries library neighbours page release runaway settings startup windows'
      .split(' ')
      .map(inBrowser),
  firefox: ['leaks', 'loops'].map(inBrowser),
  webkit: ['smoke', 'whole-cards'].map((name) => path.join('tests', 'webkit', `${name}.test.mjs`)),
};

/** Loading SillyTavern costs as much as six tests, so these files share a page. Only the last may leave it changed. */
const TOGETHER = [
  ['api', 'bundles', 'cases', 'card', 'data', 'state', 'dialogs'],
  ['indexed-db', 'loader', 'network', 'panel', 'play', 'whole-cards', 'helper'],
  ['isolation', 'answers', 'record', 'story-calls', 'repair', 'templates', 'lifecycle'],
  ['static', 'media', 'requests', 'outside-code', 'inspector', 'library'],
  ['changes', 'tracker', 'game', 'stand-in'],
  ['loops', 'runaway'],
];

const isForWebKit = (file) => path.basename(path.dirname(file)) === 'webkit';

await main(async () => {
  const { values, positionals: files } = parseArgs({
    options: { all: { type: 'boolean' }, rust: { type: 'boolean' }, webkit: { type: 'boolean' } },
    allowPositionals: true,
  });
  if (values.rust) {
    await step('Rust linters', () => lint(RUST_LINTERS));
    return step('Rust tests', testRust);
  }
  if (values.webkit) return testFiles(allTestFiles().filter(isForWebKit));
  if (files.length > 0) return testFiles(files);

  const leftOut = values.all ? [] : [...ONLY_WITH_ALL.chromium, ...ONLY_WITH_ALL.webkit];
  const isWanted = (file) => !leftOut.includes(file) && (process.platform === 'linux' || !isForWebKit(file));
  const inFirefox = [...IN_FIREFOX, ...(values.all ? ONLY_WITH_ALL.firefox : [])];
  const finishRust = startRust();
  try {
    await step('Other linters', () => lint(Object.keys(LINTERS).filter((name) => !RUST_LINTERS.includes(name))));
    await step('Browser tests', () => testFiles(joined(allTestFiles().filter(isWanted)), inFirefox));
  } finally {
    await finishRust();
  }
});

async function step(name, work) {
  console.log(`\n== ${name}`);
  const started = Date.now();
  await work();
  console.log(`== ${name} passed in ${Math.round((Date.now() - started) / 1000)} s`);
}

/** Checks the Rust in the time that downloads and browsers leave over. The result waits for it and prints its output. */
function startRust() {
  fs.mkdirSync(scratch, { recursive: true });
  const log = path.join(scratch, 'rust.log');
  const output = fs.openSync(log, 'w');
  // What makes the next build quicker makes this one slower, and a fresh checkout may have no next.
  const env = { ...(!fs.existsSync(path.join(root, 'target')) && { CARGO_INCREMENTAL: '0' }), ...process.env };
  const child = spawn(process.execPath, [process.argv[1], '--rust'], { env, stdio: ['ignore', output, output] });
  os.setPriority(child.pid, os.constants.priority.PRIORITY_LOW);
  const exit = once(child, 'exit');
  return async () => {
    const [status] = await exit;
    console.log(fs.readFileSync(log, 'utf8'));
    if (status !== 0) throw new Problem('The Rust linters or tests failed.');
  };
}

/** The tests that need the conformance suites are marked as ignored, and run only where those are. */
function testRust() {
  const conformance = findConformance();
  const ignored = conformance ? ['--include-ignored'] : [];
  const env = { ...process.env, EMBER_CONFORMANCE: conformance };
  run('cargo', ['test', '--all-features', '--locked', '--quiet', '--no-fail-fast', '--', ...ignored], { env });
}

async function testFiles(files, inFirefox = []) {
  await ensurePackages();
  if (useDevBuild) await build({ dev: true });
  ensureLibraries();
  if (files.some(isForWebKit)) ['webkit', 'xvfb'].forEach((name) => ensureBrowser(name));
  if (!files.every(isForWebKit)) ensureBrowser(process.env.EMBER_BROWSER === 'firefox' ? 'firefox' : 'chromium');
  if (inFirefox.length > 0) ensureBrowser('firefox');
  await ensureSillyTavern();
  const withdraw = await offerServers(files.length > AT_ONCE ? AT_ONCE : 0);
  try {
    // The groups are long and come first. Firefox's files are next, so that short ones fill the end.
    const runs = files.map((file) => ({ file }));
    runs.splice(TOGETHER.length, 0, ...inFirefox.map((file) => ({ file, browser: 'firefox' })));
    await runTestFiles(runs);
  } finally {
    await withdraw();
  }
}

/** The files, with one that imports each group in that group's place. */
function joined(files) {
  const groups = TOGETHER.map((names) => names.map(inBrowser).filter((file) => files.includes(file)));
  const entries = groups.map((group, index) => {
    const entry = path.join(scratch, `together-${index}.test.mjs`);
    fs.writeFileSync(entry, group.map((file) => `import '${pathToFileURL(path.join(root, file))}';\n`).join(''));
    return path.relative(root, entry);
  });
  return [...entries, ...files.filter((file) => !groups.flat().includes(file))];
}

function allTestFiles() {
  const names = fs.readdirSync(path.join(root, 'tests'), { recursive: true });
  return names.filter((name) => name.endsWith('.test.mjs')).map((name) => path.join('tests', name));
}
