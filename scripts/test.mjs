// npm test                 linters, Rust tests and every *.test.mjs under tests/
// npm test -- FILE...      only those test files
// npm test -- --rust       only rustfmt, clippy and the Rust tests
// npm run lint             only the linters

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { build, ensureTypes } from './lib/build.mjs';
import { root, scratch, useDevBuild } from './lib/paths.mjs';
import { offerServers } from './lib/servers.mjs';
import { ensureBrowser, ensureLibraries, ensurePackages, ensureRustLinters } from './lib/setup.mjs';
import { Problem, main, run, runTool } from './lib/shell.mjs';
import { ensureSillyTavern } from './lib/sillytavern.mjs';

/** A test file has a server and a browser to itself, which keep a core busy. */
const AT_ONCE = 2;
const IN_FIREFOX = ['smoke', 'isolation', 'leaks', 'loops'].map((name) => `tests/browser/${name}.test.mjs`);

await main(async () => {
  const { values, positionals: files } = parseArgs({ options: { lint: { type: 'boolean' }, rust: { type: 'boolean' } }, allowPositionals: true });
  if (values.rust) {
    await step('Rust linters', lintRust);
    return step('Rust tests', () => run('cargo', ['test', '--all-features', '--locked', '--quiet']));
  }
  if (values.lint) {
    lintRust();
    return lintScripts();
  }
  if (files.length > 0) return testFiles(files);

  const finishRust = startRust();
  try {
    await step('Script linters', lintScripts);
    await step('Browser tests', () => testFiles(allTestFiles(), IN_FIREFOX));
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
  const child = spawn(process.execPath, [process.argv[1], '--rust'], { stdio: ['ignore', output, output] });
  os.setPriority(child.pid, os.constants.priority.PRIORITY_LOW);
  const exit = once(child, 'exit');
  return async () => {
    const [status] = await exit;
    console.log(fs.readFileSync(log, 'utf8'));
    if (status !== 0) throw new Problem('The Rust linters or tests failed.');
  };
}

function lintRust() {
  ensureRustLinters();
  run('cargo', ['fmt', '--all', '--check']);
  // Clippy links nothing, so any file can pass for libFuzzer and spare compiling its C++.
  const env = { ...process.env, CUSTOM_LIBFUZZER_PATH: path.join(root, 'fuzz/Cargo.toml') };
  run('cargo', ['clippy', '--workspace', '--all-targets', '--all-features', '--locked', '--', '-D', 'warnings'], { env });
}

async function lintScripts() {
  await ensurePackages();
  await ensureTypes();
  runTool('typescript/bin/tsc', []);
  runTool('eslint/bin/eslint.js', ['--max-warnings', '0', '.']);
}

async function testFiles(files, inFirefox = []) {
  await ensurePackages();
  if (useDevBuild) await build({ dev: true });
  ensureLibraries();
  ensureBrowser('chromium');
  await ensureSillyTavern();
  const withdraw = await offerServers(files.length > AT_ONCE ? AT_ONCE : 0);
  try {
    await runFiles(files);
    if (inFirefox.length === 0) return;
    ensureBrowser('firefox');
    console.log('\n== In Firefox');
    await runFiles(inFirefox, { EMBER_BROWSER: 'firefox' });
  } finally {
    await withdraw();
  }
}

/** Without blocking, because this process reads what the servers print. */
async function runFiles(files, env) {
  const args = ['--test', `--test-concurrency=${AT_ONCE}`, '--test-reporter=spec', ...files];
  const [status] = await once(spawn(process.execPath, args, { cwd: root, stdio: 'inherit', env: { ...process.env, ...env } }), 'exit');
  if (status !== 0) throw new Problem('Some browser tests failed.');
}

function allTestFiles() {
  const names = fs.readdirSync(path.join(root, 'tests'), { recursive: true });
  return names.filter((name) => name.endsWith('.test.mjs')).map((name) => path.join('tests', name));
}
