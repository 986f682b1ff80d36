// Packs what SillyTavern loads, and the notices that must travel with it.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { devDist, dist, libraries, root, useDevBuild } from './paths.mjs';
import { WASM_TARGET, ensureLibraries } from './setup.mjs';
import { Problem, run } from './shell.mjs';
import { isCurrent } from './sources.mjs';

const FILES = [
  'manifest.json',
  'README.md',
  'README.zh-CN.md',
  'CHANGELOG.md',
  'SECURITY.md',
  'LICENSE-APACHE',
  'LICENSE-MIT',
  'docs',
  'ember-extension/locales',
];

/** Writes `ember-VERSION.tar.gz`, which unpacks to the folder `ember`, and gives its path. */
export function writeArchive(outFolder) {
  const build = useDevBuild ? devDist : dist;
  if (!useDevBuild && !isCurrent(build)) {
    throw new Problem('ember-extension/dist is older than its sources. Run: npm run build');
  }
  ensureLibraries();
  const { version } = JSON.parse(fs.readFileSync(path.join(root, 'manifest.json'), 'utf8'));
  const archive = path.join(outFolder, `ember-${version}.tar.gz`);
  const stage = fs.mkdtempSync(path.join(os.tmpdir(), 'ember-package-'));
  try {
    const copy = (from, to) => fs.cpSync(from, path.join(stage, 'ember', to), { recursive: true });
    for (const file of FILES) copy(path.join(root, file), file);
    copy(build, 'ember-extension/dist');
    copy(libraries, 'ember-extension/libraries');
    fs.writeFileSync(path.join(stage, 'ember/THIRD-PARTY-NOTICES.txt'), notices());
    fs.mkdirSync(outFolder, { recursive: true });
    run('tar', ['-czf', archive, '-C', stage, 'ember']);
  } finally {
    fs.rmSync(stage, { recursive: true, force: true });
  }
  return archive;
}

/** The licences of the crates in the binding. Each library has its own beside its files. */
function notices() {
  const cargo = (...args) =>
    execFileSync('cargo', [...args, '--locked'], { cwd: root, encoding: 'utf8', maxBuffer: Infinity });
  const tree = cargo(
    'tree',
    '-p',
    'ember-wasm',
    '--target',
    WASM_TARGET,
    '--edges',
    'normal,no-proc-macro',
    '--prefix',
    'none',
  );
  const linked = new Set(tree.split('\n').map((line) => line.split(' ').slice(0, 2).join(' ')));
  const crates = JSON.parse(cargo('metadata', '--format-version', '1', '--filter-platform', WASM_TARGET))
    .packages.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .map(({ name, version, license, authors, repository, manifest_path }) => {
      const folder = path.dirname(manifest_path);
      const files = fs
        .readdirSync(folder, { withFileTypes: true })
        .filter((file) => file.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(file.name));
      const texts = files.map((file) => fs.readFileSync(path.join(folder, file.name), 'utf8'));
      return [`${name} ${version} (${license})`, [...authors, repository].filter(Boolean).join('\n'), ...texts].join(
        '\n\n',
      );
    });
  const lead =
    "Ember's WebAssembly holds the Rust standard library (MIT OR Apache-2.0) and the crates below.\n" +
    'The licence of each JavaScript library is in its folder under ember-extension/libraries.';
  return [lead, ...crates].join(`\n\n${'='.repeat(78)}\n\n`);
}
