// npm test                 linters, Rust tests, then every *.test.mjs under tests/
// npm test -- FILE...      only those test files
// npm run lint             only the linters

import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { generateBinding } from './lib/binding.mjs';
import { build } from './lib/build.mjs';
import { root, useDevBuild } from './lib/paths.mjs';
import { ensureBrowser, ensureLibraries, ensurePackages, ensureRustLinters } from './lib/setup.mjs';
import { main, run, runTool } from './lib/shell.mjs';
import { ensureSillyTavern } from './lib/sillytavern.mjs';

await main(async () => {
  const { values, positionals: files } = parseArgs({ options: { lint: { type: 'boolean' } }, allowPositionals: true });
  await ensurePackages();
  if (files.length > 0) return testFiles(files);

  await step('Linters', lint);
  if (values.lint) return;
  await step('Rust tests', () => run('cargo', ['test', '--workspace', '--all-features', '--locked', '--quiet']));
  await step('Browser tests', () => testFiles(allTestFiles()));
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
  await generateBinding({ dev: true });
  runTool('typescript/bin/tsc', []);
  runTool('eslint/bin/eslint.js', ['--max-warnings', '0', '.']);
}

async function testFiles(files) {
  if (useDevBuild) await build({ dev: true });
  ensureLibraries();
  ensureBrowser('chromium');
  await ensureSillyTavern();
  // Each file has a server and a browser of its own, which keep a core busy.
  run(process.execPath, ['--test', '--test-concurrency=2', '--test-reporter=spec', ...files]);
}

function allTestFiles() {
  const names = fs.readdirSync(path.join(root, 'tests'), { recursive: true });
  return names.filter((name) => name.endsWith('.test.mjs')).map((name) => path.join('tests', name));
}
