// What a fresh machine lacks. Each step returns at once when there is nothing to do.
//
// Nothing here may import a package: it runs before `npm ci` has.

import fs from 'node:fs';
import path from 'node:path';

import { root } from './paths.mjs';
import { Problem, hashFiles, outputOf, run, unlessDone } from './shell.mjs';

export const WASM_TARGET = 'wasm32-unknown-unknown';

export function ensurePackages() {
  return unlessDone(path.join(root, 'node_modules/.ember-installed'), hashFiles(['package-lock.json']), () =>
    run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund']),
  );
}

export function ensureLibraries() {
  run(process.execPath, ['scripts/libraries.mjs']);
}

export function ensureWasmTarget() {
  const folder = outputOf('rustc', ['--print', 'target-libdir', '--target', WASM_TARGET]);
  if (folder === undefined) throw new Problem('Rust is not installed. Get it from https://rustup.rs and try again.');
  if (!fs.existsSync(folder)) run('rustup', ['target', 'add', WASM_TARGET]);
}

export function ensureRustLinters() {
  if (!outputOf('cargo', ['fmt', '--version'])) run('rustup', ['component', 'add', 'rustfmt']);
  if (!outputOf('cargo', ['clippy', '--version'])) run('rustup', ['component', 'add', 'clippy']);
}

const BROWSERS = {
  chromium: {
    setting: 'EMBER_CHROMIUM',
    debian: 'chromium',
    programs: ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'],
    places: [
      '/Applications/Chromium.app/Contents/MacOS/Chromium',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
    ],
  },
  firefox: {
    setting: 'EMBER_FIREFOX',
    debian: 'firefox-esr',
    programs: ['firefox-esr', 'firefox'],
    places: ['/Applications/Firefox.app/Contents/MacOS/firefox', 'C:\\Program Files\\Mozilla Firefox\\firefox.exe'],
  },
  webkit: {
    setting: 'EMBER_WEBKIT_DRIVER',
    debian: 'webkit2gtk-driver',
    programs: ['WebKitWebDriver'],
    places: [],
  },
  // WebKitGTK has no headless mode.
  xvfb: { setting: 'EMBER_XVFB', debian: 'xvfb', programs: ['Xvfb'], places: [] },
};

/** The path of one of those. Only root, as in a container, gets a missing one installed. */
export function ensureBrowser(name) {
  const { setting, debian, programs, places } = BROWSERS[name];
  const chosen = process.env[setting];
  if (chosen) {
    const found = [chosen, ...onPath(chosen)].find(fs.existsSync);
    if (!found) throw new Problem(`${setting} is set to ${chosen}, which does not exist.`);
    return found;
  }
  const find = () => [...programs.flatMap(onPath), ...places].find(fs.existsSync);
  if (!find() && process.getuid?.() === 0 && onPath('apt-get').some(fs.existsSync)) {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    run('apt-get', ['update', '-q'], { env });
    run('apt-get', ['install', '-qy', '--no-install-recommends', debian, 'fonts-dejavu-core'], { env });
  }
  const found = find();
  if (!found) {
    throw new Problem(
      `The browser tests need ${name}. Install it (on Debian: sudo apt install ${debian}), or set ${setting} to its path.`,
    );
  }
  return found;
}

function onPath(program) {
  return (process.env.PATH ?? '').split(path.delimiter).map((folder) => path.join(folder, program));
}
