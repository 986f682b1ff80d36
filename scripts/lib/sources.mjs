// Which files reach the build.
//
// The output's bytes differ between machines, so a build is known by a hash of its sources.

import fs from 'node:fs';
import path from 'node:path';

import { root } from './paths.mjs';
import { hashFiles, isStamped } from './shell.mjs';

/** The file in a build that holds `sourceHash()`. */
export const HASH_FILE = 'sources.sha256';

const NOT_SOURCE = /^(\..*|tests?(\.rs)?|benches|examples|fixtures|target|node_modules|README\.md|LICENSE.*)$/;
const OUTPUT = new Set(['ember-extension/dist', 'ember-extension/libraries', 'ember-extension/src/generated']);

export function rustHash() {
  return hashFiles(rustSources());
}

export function sourceHash() {
  const tooling = ['package-lock.json', 'tsconfig.json', 'scripts/lib/bundle.mjs'];
  return hashFiles([...rustSources(), ...filesIn('ember-extension'), ...tooling]);
}

/** Whether the build in `folder` was made from the sources as they are now. */
export function isCurrent(folder) {
  return isStamped(path.join(folder, HASH_FILE), `${sourceHash()}\n`);
}

function rustSources() {
  const crates = fs.readdirSync(root).filter((name) => fs.existsSync(path.join(root, name, 'Cargo.toml')));
  const ours = crates.filter((name) => name.startsWith('ember-'));
  return ['Cargo.toml', 'Cargo.lock', 'scripts/lib/binding.mjs', ...[...ours, 'tools/bindings'].flatMap(filesIn)];
}

function filesIn(folder) {
  return fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const file = `${folder}/${entry.name}`;
    if (NOT_SOURCE.test(entry.name) || OUTPUT.has(file)) return [];
    return entry.isDirectory() ? filesIn(file) : [file];
  });
}
