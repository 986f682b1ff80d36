// Lends running SillyTavern servers to test files, since starting one takes longer than most tests.
//
// A server reads its user's files anew at each request, so an emptied folder is a fresh install.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { cache } from './paths.mjs';
import { isRunning, tryLock } from './shell.mjs';
import { startSillyTavern } from './sillytavern.mjs';

const POOL = path.join(cache, 'servers');

/** Starts servers for other processes to borrow, and gives a function that stops them. */
export async function offerServers(count) {
  fs.mkdirSync(POOL, { recursive: true });
  const offers = await Promise.all(
    Array.from({ length: count }, async () => {
      const { port, dataRoot, release } = await ownServer();
      const entries = fs.readdirSync(path.join(dataRoot, 'default-user'), { recursive: true, withFileTypes: true });
      const folders = entries
        .filter((entry) => entry.isDirectory())
        .map((entry) => path.join(entry.parentPath, entry.name));
      const file = path.join(POOL, `${port}.json`);
      fs.writeFileSync(`${file}.new`, JSON.stringify({ owner: process.pid, port, dataRoot, folders }));
      fs.renameSync(`${file}.new`, file);
      return () => (fs.rmSync(file), release());
    }),
  );
  return () => Promise.all(offers.map((withdraw) => withdraw()));
}

/** `{port, dataRoot, release}` of a server with an empty user: a free one on offer, or else a new one. */
export async function borrowServer() {
  for (const name of fs.existsSync(POOL) ? fs.readdirSync(POOL).filter((name) => name.endsWith('.json')) : []) {
    const file = path.join(POOL, name);
    const { owner, port, dataRoot, folders } = JSON.parse(fs.readFileSync(file, 'utf8'));
    if (!isRunning(owner) || !tryLock(`${file}.lock`)) continue;
    // Moved aside, because the server may be writing a late backup, and a folder that fills cannot be deleted.
    fs.renameSync(path.join(dataRoot, 'default-user'), path.join(fs.mkdtempSync(path.join(dataRoot, 'used-')), 'user'));
    for (const folder of folders) fs.mkdirSync(folder, { recursive: true });
    return { port, dataRoot, release: () => fs.rmSync(`${file}.lock`) };
  }
  return ownServer();
}

async function ownServer() {
  const dataRoot = fs.mkdtempSync(path.join(os.tmpdir(), 'ember-'));
  const { port, stop } = await startSillyTavern({ dataRoot });
  return { port, dataRoot, release: () => stop().then(() => fs.rmSync(dataRoot, { recursive: true, force: true })) };
}
