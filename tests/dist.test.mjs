import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from '#test';

import { devDist, dist, root, useDevBuild } from '../scripts/lib/paths.mjs';
import { HASH_FILE, sourceHash } from '../scripts/lib/sources.mjs';

const options = { skip: useDevBuild && `EMBER_DEV=1 tests ${path.relative(root, devDist)} instead` };
const read = (name) => fs.readFileSync(path.join(dist, name), 'latin1');

test('the committed build was made from these sources', options, () => {
  assert.equal(
    read(HASH_FILE).trim(),
    sourceHash(),
    'ember-extension/dist is stale: run `npm run build` and commit it',
  );
});

test('the committed build names no folder of the machine that made it', options, () => {
  for (const name of fs.readdirSync(dist)) {
    for (const folder of [`${root}/`, `${os.homedir()}/.`, '.cargo/', '.rustup/', 'registry/src', 'crates.io-']) {
      assert.ok(!read(name).includes(folder), `${name} contains ${folder}`);
    }
  }
});
