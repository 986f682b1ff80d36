// Runs test files, a few at a time, and ends with whatever went wrong.

import { spawn } from 'node:child_process';
import { once } from 'node:events';

import { root } from './paths.mjs';
import { Problem } from './shell.mjs';

/** A test file has a server and a browser to itself, which keep a core busy. */
export const AT_ONCE = 2;

/** Starts them in the given order. Each is `{file, browser}`, where `browser` replaces `EMBER_BROWSER`. */
export async function runTestFiles(runs) {
  const [waiting, failures] = [[...runs], []];
  const work = async () => {
    for (let next; (next = waiting.shift());) {
      const title = `-- ${next.file}${next.browser ? ` in ${next.browser}` : ''}`;
      const { passed, output } = await runFile(next);
      console.log(`\n${title}\n${output.replace(/^ℹ (suites|cancelled|todo|\w+ 0$).*\n/gm, '').trimEnd()}`);
      if (!passed) failures.push(`${title}\n${output.replace(/^\s*✔ .*\n/gm, '')}`);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  if (failures.length > 0) throw new Problem(`These test files failed:\n\n${failures.join('\n')}`);
}

/** Without blocking, because this process reads what the servers print. */
async function runFile({ file, browser }) {
  const env = { ...process.env, ...(browser && { EMBER_BROWSER: browser }) };
  const child = spawn(process.execPath, ['--test', '--test-reporter=spec', file], { cwd: root, env });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  const [status] = await once(child, 'close');
  return { passed: status === 0, output };
}
