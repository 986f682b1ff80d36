// A whole build: the binding, the bundle and the hash of their sources.

import fs from 'node:fs';
import path from 'node:path';

import { generateBinding } from './binding.mjs';
import { devDist, dist, generated, scratch } from './paths.mjs';
import { ensureLibraries, ensurePackages } from './setup.mjs';
import { Problem } from './shell.mjs';
import { HASH_FILE, isCurrent, sourceHash } from './sources.mjs';

const WASM_FILE = 'ember_wasm_bg.wasm';

/** A build keeps its TypeScript types, so that type-checking need not compile the binding. */
const TYPES = ['protocol.ts', 'ember_wasm.d.ts'];

/** Builds, and gives the folder of the result. A failed build leaves the previous one in place. */
export async function build({ dev }) {
  await ensurePackages();
  ensureLibraries();
  await generateBinding({ dev });

  const staging = path.join(scratch, 'staging');
  fs.rmSync(staging, { recursive: true, force: true });
  const { bundle } = await import('./bundle.mjs');
  await bundle(staging, { dev }).catch((error) => {
    throw error.errors ? new Problem('The extension could not be bundled.') : error;
  });
  fs.copyFileSync(path.join(generated, WASM_FILE), path.join(staging, WASM_FILE));
  for (const file of TYPES) fs.copyFileSync(path.join(generated, file), path.join(staging, `${file}.txt`));
  fs.writeFileSync(path.join(staging, HASH_FILE), `${sourceHash()}\n`);

  const folder = dev ? devDist : dist;
  fs.rmSync(folder, { recursive: true, force: true });
  fs.renameSync(staging, folder);
  return folder;
}

/** Provides the generated types that `tsc` and ESLint need. */
export async function ensureTypes() {
  if (!isCurrent(dist)) return generateBinding({ dev: true });
  // Without its stamp, the rest of the folder is made anew by the next build.
  fs.rmSync(generated, { recursive: true, force: true });
  fs.mkdirSync(generated);
  for (const file of TYPES) fs.copyFileSync(path.join(dist, `${file}.txt`), path.join(generated, file));
}
