// npm run bench                      Ember beside SillyTavern alone
// npm run bench -- --runs 3 open     only those parts, with that many turns of each

import os from 'node:os';
import { parseArgs } from 'node:util';

import { campaignParts } from './bench/campaign.mjs';
import { parts as basics } from './bench/parts.mjs';
import { HEADING } from './bench/report.mjs';
import { Sides } from './bench/sides.mjs';
import { templates } from './bench/templates.mjs';
import { tenfold } from './bench/tenfold.mjs';
import { ensureLibraries, ensurePackages } from './lib/setup.mjs';
import { Problem, main } from './lib/shell.mjs';

const parts = { ...basics, ...campaignParts, templates, tenfold };

await main(async () => {
  const { values, positionals } = parseArgs({
    options: { runs: { type: 'string', default: '6' } },
    allowPositionals: true,
  });
  const unknown = positionals.find((name) => !Object.hasOwn(parts, name));
  if (unknown) throw new Problem(`The benchmark has no part named ${unknown}. Use: ${Object.keys(parts).join(', ')}.`);
  const runs = Number(values.runs);
  if (!Number.isInteger(runs) || runs < 2) throw new Problem(`--runs takes a whole number from 2, not ${values.runs}.`);
  await ensurePackages();
  ensureLibraries();
  const sides = new Sides();
  try {
    await sides.start();
    console.log(`${os.cpus().length} × ${os.cpus()[0].model}\n\n${HEADING}`);
    for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) await parts[name](sides, runs);
  } finally {
    await sides.stop();
  }
});
