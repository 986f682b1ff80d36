// Builds the wasm binding, its JavaScript glue and the protocol's TypeScript types.
//
// There is no wasm-opt step: it makes the file smaller, but the gzipped file that users download larger.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { generated, root } from './paths.mjs';
import { WASM_TARGET, ensureWasmTarget } from './setup.mjs';
import { outputOf, run, unlessDone } from './shell.mjs';
import { rustHash } from './sources.mjs';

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
    const wasm = path.join(target_directory, WASM_TARGET, profile, 'ember_wasm.wasm');
    run('cargo', ['run', '-p', 'ember-bindings', '--', wasm, generated, ...(dev ? [] : ['--strip'])]);
  });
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
