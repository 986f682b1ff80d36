// Builds the wasm binding, its JavaScript glue and the protocol's TypeScript types.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { generated, root } from './paths.mjs';
import { WASM_TARGET, ensureWasmTarget } from './setup.mjs';
import { outputOf, run, runTool, unlessDone } from './shell.mjs';
import { rustHash } from './sources.mjs';

const WASM_FILE = 'ember_wasm_bg.wasm';

/** What rustc emits by default. A stripped module no longer says so itself. */
const WASM_FEATURES = ['bulk-memory', 'multivalue', 'mutable-globals', 'nontrapping-float-to-int', 'reference-types', 'sign-ext'];

/** Fills `ember-extension/src/generated`, unless it already holds these sources in this profile. */
export function generateBinding({ dev }) {
  const profile = dev ? 'wasm-dev' : 'wasm';
  return unlessDone(path.join(generated, '.built'), `${profile} ${rustHash()}`, () => {
    ensureWasmTarget();
    const command = ['build', '-p', 'ember-wasm', '--target', WASM_TARGET, '--profile', profile];
    const env = dev ? process.env : { ...process.env, CARGO_ENCODED_RUSTFLAGS: withoutBuildPaths().join('\x1f') };
    run('cargo', command, { env });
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
  runTool('binaryen/bin/wasm-opt', [from, '--strip-debug', '--strip-producers', '-Oz', ...features, '-o', to]);
}

/** A panic message names its source file, which would give away the builder's folders. */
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
