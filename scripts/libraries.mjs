// Copies the catalog's files from npm into ember-extension/libraries, each package with its
// licence, and checks them against their checksums. With --checksums it writes those instead,
// which is how a new entry of the catalog gets its own.

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';

import { cache, libraries as OUTPUT, root } from './lib/paths.mjs';

const CATALOG = join(root, 'ember-syntax/src/catalog/libraries.json');
const FILES = join(root, 'ember-page/src/libraries/files.json');
const CHECKSUMS = join(root, 'ember-page/src/libraries/checksums.json');
const CACHE = join(cache, 'libraries');
const LICENCE = 'LICENSE.txt';

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));
const hash = (file) => `sha256-${createHash('sha256').update(readFileSync(file)).digest('base64')}`;
const release = (library) => `${library.package}@${library.version}`;

const cached = (name) => join(CACHE, name.replace('/', '+'));

/** Unpacks the releases that the cache lacks. One npm fetches them all, since it is slow to start. */
function download(names) {
  const missing = [...new Set(names)].filter((name) => !existsSync(join(cached(name), 'done')));
  if (missing.length === 0) return;
  mkdirSync(CACHE, { recursive: true });
  const options = { cwd: CACHE, encoding: 'utf8', shell: process.platform === 'win32', maxBuffer: Infinity };
  const packed = execFileSync('npm', ['pack', '--json', '--loglevel=error', '--prefer-offline', ...missing], options);
  for (const { id, filename } of Object.values(JSON.parse(packed))) {
    mkdirSync(cached(id), { recursive: true });
    execFileSync('tar', ['-xzf', `../${filename}`], { cwd: cached(id) });
    rmSync(join(CACHE, filename));
    writeFileSync(join(cached(id), 'done'), '');
  }
}

/** The folder of a release's files. */
function unpack(name) {
  download([name]);
  return join(cached(name), 'package');
}

/** A library's files: those it lists and, for CommonJS, all that they require. */
function filesOf(library, folder) {
  const files = new Set(library.files);
  for (const file of library.commonjs ? files : []) {
    for (const [, path] of readFileSync(join(folder, file), 'utf8').matchAll(/\brequire\(["'](\.[^"']+)["']\)/g)) {
      files.add(posix.join(posix.dirname(file), path));
    }
  }
  return [...files].sort();
}

function record(libraries) {
  const checksums = {};
  for (const library of libraries) {
    const folder = unpack(release(library));
    for (const file of filesOf(library, folder)) {
      const path = join(folder, file);
      (checksums[release(library)] ??= {})[file] = { integrity: hash(path), bytes: statSync(path).size };
    }
  }
  const oneLineEach = JSON.stringify(checksums, null, 1).replace(/\s+(?="integrity"|"bytes")|(?<=\d)\s+(?=\})/g, ' ');
  writeFileSync(CHECKSUMS, `${oneLineEach}\n`);
}

/** The package's licence file or, where it has none, the terms that its manifest names. */
function licenceOf(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (file) return readFileSync(join(folder, file));
  const { name, version, license } = readJson(join(folder, 'package.json'));
  return `${name} ${version}\n${license}\n`;
}

function write(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

function copy(library, checksums) {
  const name = release(library);
  if (!library.files.every((file) => checksums?.[file])) {
    throw new Error(`${name} has no checksums. Run: npm run libraries -- --checksums`);
  }
  for (const [file, { integrity: expected }] of Object.entries(checksums)) {
    const target = join(OUTPUT, name, file);
    if (existsSync(target) && hash(target) === expected) continue;
    const source = join(unpack(name), file);
    if (hash(source) !== expected) {
      rmSync(dirname(unpack(name)), { recursive: true });
      throw new Error(`${name}/${file} from npm does not match its checksum, so it was not copied.`);
    }
    write(target, readFileSync(source));
  }
  const licence = join(OUTPUT, name, LICENCE);
  if (!existsSync(licence)) write(licence, licenceOf(unpack(name)));
}

try {
  const filesByAlias = readJson(FILES);
  const catalog = readJson(CATALOG).map((library) => ({ ...library, ...filesByAlias[library.alias] }));
  // The rest are served by SillyTavern.
  const libraries = catalog.filter(({ files }) => !files[0].startsWith('/'));
  download(libraries.map(release).filter((name) => !existsSync(join(OUTPUT, name))));
  if (process.argv.includes('--checksums')) record(libraries);
  const checksums = readJson(CHECKSUMS);
  for (const library of libraries) copy(library, checksums[release(library)]);
  console.log(`${libraries.length} libraries are in ember-extension/libraries.`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
