// npm run package   the release archive, with the libraries and all licence notices in it

import path from 'node:path';

import { writeArchive } from './lib/archive.mjs';
import { root, scratch } from './lib/paths.mjs';
import { main } from './lib/shell.mjs';

await main(() => console.log(path.relative(root, writeArchive(scratch))));
