// npm run lint             every linter, whether or not an earlier one fails
// npm run lint -- NAME...  only those
// npm run format           rustfmt and Prettier, which change the files

import { parseArgs } from 'node:util';

import { LINTERS, format, lint } from './lib/linters.mjs';
import { Problem, main } from './lib/shell.mjs';

await main(() => {
  const { values, positionals } = parseArgs({ options: { format: { type: 'boolean' } }, allowPositionals: true });
  const all = Object.keys(LINTERS);
  const unknown = positionals.find((name) => !all.includes(name));
  if (unknown) throw new Problem(`No linter is named ${unknown}. Use: ${all.join(', ')}.`);
  return values.format ? format() : lint(positionals.length > 0 ? positionals : all);
});
