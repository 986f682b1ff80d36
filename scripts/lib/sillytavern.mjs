// Installs and runs a real SillyTavern that listens on loopback and contacts nobody.
//
// One installation in the cache serves any number of servers, each with its own data folder.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';

import { cache, root } from './paths.mjs';
import { Problem, exclusively, hashFiles, isStamped, run, unlessDone } from './shell.mjs';

const PINS = ['scripts/sillytavern/package.json', 'scripts/sillytavern/package-lock.json'];
const key = hashFiles(PINS);
const home = path.join(cache, `sillytavern-${key.slice(0, 12)}`);
const webpackCache = path.join(home, 'webpack');

/** The folder of SillyTavern's own files. */
export const hostFolder = path.join(home, 'node_modules/sillytavern');

const CONFIG = {
  listen: false,
  browserLaunch: { enabled: false },
  whitelistDockerHosts: false,
  hostWhitelist: { enabled: false, scan: false },
  enableDownloadableTokenizers: false,
  extensions: { enabled: true, autoUpdate: false, models: { autoDownload: false } },
  skipContentCheck: true,
  thumbnails: { enabled: false },
  backups: { chat: { enabled: false } },
  logging: { enableAccessLog: false, minLogLevel: 1 },
};

export async function ensureSillyTavern() {
  const stamp = path.join(home, '.installed');
  if (isStamped(stamp, key)) return;
  await exclusively(`${home}.lock`, () => unlessDone(stamp, key, install));
}

async function install() {
  console.log('Installing SillyTavern. This takes a minute or two, once.');
  fs.mkdirSync(webpackCache, { recursive: true });
  for (const file of PINS) fs.copyFileSync(path.join(root, file), path.join(home, path.basename(file)));
  run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'], { cwd: home });

  // The first start compiles its front end. Later ones only read the result, so they can overlap.
  const dataRoot = fs.mkdtempSync(path.join(os.tmpdir(), 'ember-'));
  try {
    await (await startSillyTavern({ dataRoot })).stop();
  } finally {
    fs.rmSync(dataRoot, { recursive: true });
  }
}

/** Starts a server on `port`, or on any free one if that is taken, and waits until it listens. */
export async function startSillyTavern({ dataRoot, port: wanted = 0 }) {
  const port = await freePort(wanted).catch(() => freePort(0));
  const config = path.join(dataRoot, 'config.yaml');
  fs.writeFileSync(config, JSON.stringify(CONFIG));
  fs.rmSync(path.join(dataRoot, '_webpack'), { force: true, recursive: true });
  fs.symlinkSync(webpackCache, path.join(dataRoot, '_webpack'), 'junction');

  const server = spawn(
    process.execPath,
    ['server.js', '--dataRoot', dataRoot, '--configPath', config, '--port', String(port)],
    {
      cwd: hostFolder,
      // It names its webpack cache after the enclosing git commit, which would be ours.
      env: { ...process.env, NODE_ENV: 'production', GIT_CEILING_DIRECTORIES: home },
      stdio: ['ignore', 'pipe', 'pipe'],
    },
  );
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);
  const exited = once(server, 'exit').then(() => void process.off('exit', kill));

  let log = '';
  await new Promise((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (data) => {
        log = (log + data).slice(-20_000);
        if (log.includes('is listening on')) resolve();
      });
    }
    exited.then(() => reject(new Problem(`SillyTavern stopped while starting:\n${log}`)), reject);
  });

  return {
    port,
    exited,
    /** The end of what the server has printed. */
    log: () => log,
    stop() {
      server.kill();
      return exited;
    },
  };
}

async function freePort(wanted) {
  const probe = net.createServer().listen(wanted, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}
