// npm test                 linters, Rust tests, then every *.test.mjs under tests/
// npm test -- FILE...      only those test files
// npm run lint             only the linters

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { build, ensureTypes } from './lib/build.mjs';
import { root, useDevBuild } from './lib/paths.mjs';
import { offerServers } from './lib/servers.mjs';
import { ensureBrowser, ensureLibraries, ensurePackages, ensureRustLinters } from './lib/setup.mjs';
import { Problem, main, run, runTool } from './lib/shell.mjs';
import { ensureSillyTavern } from './lib/sillytavern.mjs';

/** A test file has a server and a browser to itself, which keep a core busy. */
const AT_ONCE = 2;
const IN_FIREFOX = ['smoke', 'isolation', 'leaks', 'loops'].map((name) => `tests/browser/${name}.test.mjs`);

await main(async () => {
  const { values, positionals: files } = parseArgs({ options: { lint: { type: 'boolean' } }, allowPositionals: true });
  await ensurePackages();
  if (files.length > 0) return testFiles(files);

  await step('Linters', lint);
  if (values.lint) return;
  await step('Rust tests', () => run('cargo', ['test', '--workspace', '--exclude', 'ember-bindings', '--all-features', '--locked', '--quiet']));
  await step('Browser tests', () => testFiles(allTestFiles(), IN_FIREFOX));
});

async function step(name, work) {
  console.log(`\n== ${name}`);
  const started = Date.now();
  await work();
  console.log(`== ${name} passed in ${Math.round((Date.now() - started) / 1000)} s`);
}

async function lint() {
  ensureRustLinters();
  run('cargo', ['fmt', '--all', '--check']);
  run('cargo', ['clippy', '--workspace', '--all-targets', '--all-features', '--locked', '--', '-D', 'warnings']);
  // The fuzz targets are a workspace of their own. This also shows that they build.
  const fuzz = ['--manifest-path', 'fuzz/Cargo.toml'];
  run('cargo', ['fmt', ...fuzz, '--check']);
  run('cargo', ['clippy', ...fuzz, '--target-dir', 'target', '--locked', '--', '-D', 'warnings']);
  await ensureTypes();
  runTool('typescript/bin/tsc', []);
  runTool('eslint/bin/eslint.js', ['--max-warnings', '0', '.']);
}

async function testFiles(files, inFirefox = []) {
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
