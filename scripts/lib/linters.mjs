// The linters and formatters.

import fs from 'node:fs';
import path from 'node:path';

import { ensureTypes } from './build.mjs';
import { findCycles } from './cycles.mjs';
import { root } from './paths.mjs';
import { rustImports } from './rust-imports.mjs';
import { ensurePackages, ensureRustLinters } from './setup.mjs';
import { Problem, run, runTool } from './shell.mjs';

export const LINTERS = {
  rustfmt: () => rustfmt('--check'),
  clippy() {
    ensureRustLinters();
    // Clippy links nothing, so any file can pass for libFuzzer and spare compiling its C++.
    const env = { ...process.env, CUSTOM_LIBFUZZER_PATH: path.join(root, 'fuzz/Cargo.toml') };
    const everything = ['--workspace', '--all-targets', '--all-features'];
    run('cargo', ['clippy', ...everything, '--locked', '--', '-D', 'warnings'], { env });
  },
  library() {
    ensureRustLinters();
    run('cargo', ['clippy', '-p', 'ember-format', '--no-default-features', '--locked', '--', '-D', 'warnings']);
    const crates = ['text', 'syntax', 'analysis', 'format'].flatMap((name) => ['-p', `ember-${name}`]);
    run('cargo', ['package', ...crates, '--no-verify', '--allow-dirty', '--locked', '--quiet']);
  },
  prettier: () => prettier('--check'),
  tsc: () => withTypes('typescript/bin/tsc', []),
  eslint: () => withTypes('eslint/bin/eslint.js', ['--max-warnings', '0', '.']),
  async cycles() {
    await ensurePackages();
    const { typescriptImports } = await import('./typescript-imports.mjs');
    const starts = fs.readdirSync(root).flatMap((name) => ['lib', 'main'].map((file) => `${name}/src/${file}.rs`));
    const crates = starts.map((file) => path.join(root, file)).filter(fs.existsSync);
    const graphs = [typescriptImports(path.join(root, 'ember-extension/src')), ...crates.map(rustImports)];
    const cycles = graphs
      .flatMap(findCycles)
      .map((cycle) => cycle.map((file) => path.relative(root, file)).join(' → '));
    if (cycles.length > 0) throw new Problem(['These files import each other in a circle:', ...cycles].join('\n  '));
  },
};

/** Runs them all, so that one run shows everything that there is to mend. */
export async function lint(names) {
  const failed = [];
  for (const name of names) {
    try {
      await LINTERS[name]();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      console.error(error.message);
      failed.push(name);
    }
  }
  if (failed.length > 0) throw new Problem(`These linters failed: ${failed.join(', ')}.`);
}

export async function format() {
  rustfmt();
  await prettier('--write');
}

function rustfmt(...options) {
  ensureRustLinters();
  run('cargo', ['fmt', '--all', ...options]);
}

async function prettier(mode) {
  await ensurePackages();
  runTool('prettier/bin/prettier.cjs', [mode, '--log-level=warn', '**/*.{ts,js,mjs,css}']);
}

async function withTypes(tool, args) {
  await ensurePackages();
  await ensureTypes();
  runTool(tool, args);
}
