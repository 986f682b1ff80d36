// Running other programs, and doing slow work only once.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { root } from './paths.mjs';

/** A failure that the message explains in full, so no stack is shown. */
export class Problem extends Error {}

/** Runs a command's body, and turns a `Problem` into a message and an exit status. */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    console.error(error instanceof Problem ? `\n${error.message}` : error);
    process.exit(1);
  }
}

export function run(program, args, options = {}) {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = program === 'npm' && process.platform === 'win32';
  const { error, status } = spawnSync(program, args, { cwd: root, stdio: 'inherit', shell, ...options });
  if (error) throw new Problem(`Could not start ${program}: ${error.message}`);
  if (status !== 0) throw new Problem(`Failed: ${path.basename(program)} ${args.join(' ')}`);
}

/** What a program prints, or undefined if it is missing or fails. */
export function outputOf(program, args) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

/** Runs a script of an installed package, such as `eslint/bin/eslint.js`. */
export function runTool(script, args) {
  run(process.execPath, [path.join(root, 'node_modules', script), ...args]);
}

/** One hash over the names and contents of files, given relative to the repository. */
export function hashFiles(files) {
  const hash = createHash('sha256');
  for (const file of [...files].sort()) {
    const content = fs.readFileSync(path.join(root, file));
    hash.update(`${file}\0${content.length}\0`).update(content);
  }
  return hash.digest('hex');
}

export function isStamped(stamp, key) {
  return fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === key;
}

/** Does `work` unless the file `stamp` says that it was done for this `key`. */
export async function unlessDone(stamp, key, work) {
  if (isStamped(stamp, key)) return;
  fs.rmSync(stamp, { force: true });
  await work();
  fs.writeFileSync(stamp, key);
}

/** Does `work` while no other process holds the file `lock`. A dead holder's lock is taken over. */
export async function exclusively(lock, work) {
  fs.mkdirSync(path.dirname(lock), { recursive: true });
  while (!tryLock(lock)) await sleep(500);
  try {
    return await work();
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

export function tryLock(lock) {
  try {
    fs.writeFileSync(lock, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
  try {
    if (isRunning(Number(fs.readFileSync(lock, 'utf8')))) return false;
  } catch {
    // Its holder has just let go.
    return tryLock(lock);
  }
  fs.rmSync(lock, { force: true });
  return tryLock(lock);
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code !== 'ESRCH';
  }
}
