// Builds the wasm binding, its JavaScript glue and the protocol's TypeScript types.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { generated, root } from './paths.mjs';
import { WASM_TARGET, ensureRustSource, ensureWasmTarget } from './setup.mjs';
import { outputOf, run, runTool, unlessDone } from './shell.mjs';
import { rustHash } from './sources.mjs';

const WASM_FILE = 'ember_wasm_bg.wasm';

/** What rustc emits by default. A stripped module no longer says so itself. */
const WASM_FEATURES = ['bulk-memory', 'multivalue', 'mutable-globals', 'nontrapping-float-to-int', 'reference-types', 'sign-ext'];

/** Passes for the smallest module. Huge functions compress badly, and only an overflowing stack reaches the lowest memory. */
const SHRINK = '--one-caller-inline-max-function-size=60 --low-memory-unused --zero-filled-memory -Oz --flatten --rereloop -Oz --gufa -Oz -Oz --reorder-functions';

/** Half the default, which puts all constants at addresses that take a byte less to write. */
const STACK_BYTES = 512 * 1024;

/** Fills `ember-extension/src/generated`, unless it already holds these sources in this profile. */
export function generateBinding({ dev }) {
  const profile = dev ? 'wasm-dev' : 'wasm';
  return unlessDone(path.join(generated, '.built'), `${profile} ${rustHash()}`, () => {
    ensureWasmTarget();
    const command = ['build', '-p', 'ember-wasm', '--target', WASM_TARGET, '--profile', profile];
    if (dev) run('cargo', command);
    else buildSmall(command);
    const { target_directory } = JSON.parse(outputOf('cargo', ['metadata', '--no-deps', '--format-version', '1']));
    fs.rmSync(generated, { recursive: true, force: true });
    run('cargo', ['run', '-p', 'ember-bindings', '--', path.join(target_directory, WASM_TARGET, profile, 'ember_wasm.wasm'), generated]);
  });
}

/** Puts the generated module into the folder of a build. */
export function writeWasm(folder, { dev }) {
  const [from, to] = [generated, folder].map((place) => path.join(place, WASM_FILE));
  if (dev) return fs.copyFileSync(from, to);
  const features = WASM_FEATURES.map((name) => `--enable-${name}`);
  runTool('binaryen/bin/wasm-opt', [from, '--strip-debug', '--strip-producers', ...SHRINK.split(' '), ...features, '-o', to]);
}

/**
 * Builds the standard library too, for size and without panic messages, which no browser would
 * show. That saves a tenth of the module, and takes flags that Rust has not stabilized.
 */
function buildSmall(command) {
  ensureRustSource();
  const flags = ['-Zunstable-options', '-Cpanic=immediate-abort', `-Clink-arg=-zstack-size=${STACK_BYTES}`, ...withoutBuildPaths()];
  const env = { ...process.env, RUSTC_BOOTSTRAP: '1', CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f') };
  run('cargo', [...command, '-Zbuild-std=std,panic_abort', '-Zbuild-std-features=optimize_for_size'], { env });
}

/** Code can name its source file, which would give away the builder's folders. */
function withoutBuildPaths() {
  const folders = [
    [root, 'ember'],
    [process.env.CARGO_HOME ?? path.join(os.homedir(), '.cargo'), 'cargo'],
    [process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'), 'rustup'],
    [outputOf('rustc', ['--print', 'sysroot']), 'rust'],
  ];
  // The last match wins, so the registries' folders, which are named after hosts, come last.
  run('cargo', ['fetch', '--target', WASM_TARGET]);
  const registries = path.join(folders[1][0], 'registry', 'src');
  if (fs.existsSync(registries)) {
    for (const name of fs.readdirSync(registries)) folders.push([path.join(registries, name), 'crates']);
  }
  return folders.map(([from, to]) => `--remap-path-prefix=${from}=${to}`);
}
