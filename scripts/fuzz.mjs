// npm run fuzz                            each target for ten minutes
// npm run fuzz -- --seconds 60 sanitize   only those targets, for that long

import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { cache, root } from './lib/paths.mjs';
import { Problem, main, run } from './lib/shell.mjs';

await main(() => {
  const { values, positionals } = parseArgs({
    options: { seconds: { type: 'string', default: '600' } },
    allowPositionals: true,
  });
  const all = fs.readdirSync(path.join(root, 'fuzz/seeds'));
  const unknown = positionals.find((target) => !all.includes(target));
  if (unknown) throw new Problem(`No fuzz target is named ${unknown}. Use: ${all.join(', ')}.`);
  if (!/^[1-9]\d*$/.test(values.seconds))
    throw new Problem(`--seconds takes a whole number above zero, not ${values.seconds}.`);

  const tools = path.join(cache, 'cargo-fuzz');
  if (!fs.existsSync(path.join(tools, 'bin')))
    run('cargo', ['install', 'cargo-fuzz', '--locked', '--debug', '--root', tools]);
  // Builds in a fraction of the time, and runs nearly as fast.
  process.env.CARGO_PROFILE_RELEASE_OPT_LEVEL ??= '1';
  for (const target of positionals.length > 0 ? positionals : all) {
    const corpus = `fuzz/corpus/${target}`;
    fs.mkdirSync(path.join(root, corpus), { recursive: true });
    // Our crates have no unsafe code, and without a sanitizer the stable compiler will do.
    const options = ['--sanitizer', 'none', '--codegen-units', '16'];
    const limits = [`-max_total_time=${values.seconds}`, '-timeout=10', '-print_final_stats=1'];
    run(path.join(tools, 'bin/cargo-fuzz'), [
      'fuzz',
      'run',
      ...options,
      target,
      corpus,
      `fuzz/seeds/${target}`,
      '--',
      ...limits,
    ]);
  }
});
