// Where things are.

import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url)).replace(/[\\/]$/, '');

/** Downloads that several checkouts may share. */
export const cache = path.resolve(process.env.EMBER_CACHE || path.join(root, '.cache'));

/** Output of this checkout that is not committed. */
export const scratch = path.join(root, '.build');

export const generated = path.join(root, 'ember-extension/src/generated');
export const libraries = path.join(root, 'ember-extension/libraries');
export const dist = path.join(root, 'ember-extension/dist');
export const devDist = path.join(scratch, 'dev');

/** Whether to run the output of `npm run build -- --dev` in place of the committed build. */
export const useDevBuild = process.env.EMBER_DEV === '1';

/** The folder of the conformance suites, which are not part of the repository, or undefined. */
export function findConformance() {
  if (process.env.EMBER_CONFORMANCE) return path.resolve(process.env.EMBER_CONFORMANCE);
  const parent = path.dirname(root);
  return fs
    .readdirSync(parent)
    .map((folder) => path.join(parent, folder, 'conformance'))
    .find(fs.existsSync);
}
