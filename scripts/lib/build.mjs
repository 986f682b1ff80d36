// A whole build: the binding, the bundle and the hash of their sources.

import fs from 'node:fs';
import path from 'node:path';

import { generateBinding, writeWasm } from './binding.mjs';
import { devDist, dist, scratch } from './paths.mjs';
import { ensurePackages } from './setup.mjs';
import { Problem } from './shell.mjs';
import { HASH_FILE, sourceHash } from './sources.mjs';

/** Builds, and gives the folder of the result. A failed build leaves the previous one in place. */
export async function build({ dev }) {
  await ensurePackages();
  await generateBinding({ dev });

  const staging = path.join(scratch, 'staging');
  fs.rmSync(staging, { recursive: true, force: true });
  const { bundle } = await import('./bundle.mjs');
  await bundle(staging, { dev }).catch((error) => {
    throw error.errors ? new Problem('The extension could not be bundled.') : error;
  });
  writeWasm(staging, { dev });
  fs.writeFileSync(path.join(staging, HASH_FILE), `${sourceHash()}\n`);

  const folder = dev ? devDist : dist;
  fs.rmSync(folder, { recursive: true, force: true });
  fs.renameSync(staging, folder);
  return folder;
}
