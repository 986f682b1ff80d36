// npm run build            the build that is committed, in ember-extension/dist
// npm run build -- --dev   a quick one, which EMBER_DEV=1 makes the other commands use

import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { build } from './lib/build.mjs';
import { root } from './lib/paths.mjs';
import { main } from './lib/shell.mjs';

await main(async () => {
  const { values } = parseArgs({ options: { dev: { type: 'boolean', default: false } } });
  const folder = await build(values);
  for (const name of fs.readdirSync(folder)) {
    const file = path.join(folder, name);
    console.log(`${fs.statSync(file).size.toLocaleString('en').padStart(11)}  ${path.relative(root, file)}`);
  }
});
