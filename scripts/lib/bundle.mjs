// Bundles the extension's TypeScript and CSS.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

import esbuild from 'esbuild';

import { libraries, root } from './paths.mjs';

const source = (file) => path.join(root, 'ember-extension/src', file);
const COMMON = { absWorkingDir: root, bundle: true, target: 'es2022', legalComments: 'none', logLevel: 'warning' };

export async function bundle(outdir, { dev }) {
  await esbuild.build({
    ...COMMON,
    entryPoints: { worker: source('worker/index.ts') },
    outdir,
    format: 'iife',
    minify: !dev,
    plugins: [textImports],
  });
  const worker = fs.readFileSync(path.join(outdir, 'worker.js'));
  await Promise.all([
    esbuild.build({
      ...COMMON,
      entryPoints: { index: source('entry.ts') },
      outdir,
      format: 'esm',
      minify: !dev,
      plugins: [textImports, workerVersion(worker)],
    }),
    esbuild.build({ ...COMMON, entryPoints: [source('ember.css')], outdir, minify: !dev }),
    bundleTemplateWorker(outdir),
  ]);
}

/** It has its libraries inside, so that a template works at once and without a download. */
function bundleTemplateWorker(outdir) {
  const folderOf = (name) =>
    path.join(
      libraries,
      fs.readdirSync(libraries).findLast((each) => each.startsWith(`${name}@`)),
    );
  const files = { lodash: 'lodash.min.js', yaml: 'dist/index.js' };
  const licences = Object.keys(files).map(
    (name) => `${name}\n\n${fs.readFileSync(path.join(folderOf(name), 'LICENSE.txt'))}`,
  );
  const plugin = {
    name: 'catalog-libraries',
    setup(build) {
      build.onResolve({ filter: /^ember:library\// }, (args) => {
        const name = path.posix.basename(args.path);
        return { path: path.join(folderOf(name), files[name]), namespace: 'catalog' };
      });
      // They are CommonJS, and as files they would count as ES modules of this package.
      build.onResolve({ filter: /^\./, namespace: 'catalog' }, (args) => ({
        path: path.join(path.dirname(args.importer), args.path),
        namespace: 'catalog',
      }));
      build.onLoad({ filter: /./, namespace: 'catalog' }, (args) => ({ contents: fs.readFileSync(args.path) }));
      // The catalog has YAML's build for Node, which uses these only for debugging and binary data.
      build.onResolve({ filter: /^(process|buffer)$/ }, (args) => ({ path: args.path, namespace: 'node' }));
      build.onLoad({ filter: /./, namespace: 'node' }, () => ({ contents: 'exports.env = {};' }));
    },
  };
  return esbuild.build({
    ...COMMON,
    entryPoints: { templates: source('template-worker/index.ts') },
    outdir,
    format: 'iife',
    minify: true,
    footer: { js: `/*! This file includes:\n\n${licences.join('\n')}*/` },
    plugins: [plugin],
  });
}

/** Serves `ember:worker-version`, by which the page tells that the installed worker is of another build. */
const workerVersion = (script) => ({
  name: 'worker-version',
  setup(build) {
    build.onResolve({ filter: /^ember:worker-version$/ }, () => ({ path: 'version', namespace: 'worker' }));
    build.onLoad({ filter: /./, namespace: 'worker' }, () => ({
      contents: createHash('sha256').update(script).digest('hex').slice(0, 16),
      loader: 'text',
    }));
  },
});

/** Serves the frames' scripts, such as `ember:guest`, and stylesheets as strings. */
const textImports = {
  name: 'text-imports',
  setup(build) {
    build.onResolve({ filter: /^ember:(guest|wrapper|template-frame|piece-frame)$/ }, (args) => ({
      path: args.path.slice('ember:'.length),
      namespace: 'frame',
    }));
    build.onLoad({ filter: /./, namespace: 'frame' }, async (args) => ({
      contents: await frameScript(args.path),
      loader: 'text',
    }));
    build.onLoad({ filter: /\.css$/ }, async (args) => {
      const { code } = await esbuild.transform(fs.readFileSync(args.path, 'utf8'), { loader: 'css', minify: true });
      return { contents: code.trim(), loader: 'text' };
    });
  },
};

/** A frame's script is one line, so that the author's lines keep their numbers after it. */
async function frameScript(folder) {
  const { outputFiles } = await esbuild.build({
    ...COMMON,
    entryPoints: [source(`${folder}/index.ts`)],
    write: false,
    format: 'iife',
    minify: true,
    supported: { 'template-literal': false },
    plugins: [textImports],
  });
  // esbuild escapes `</script`, but `<!--` also changes where the HTML parser ends a script.
  const script = outputFiles[0].text.trim().replaceAll('<!--', '\\x3C!--');
  if (/[\r\n]|<\/script/i.test(script))
    throw new Error(`The ${folder} script does not fit on one line of a script element.`);
  return script;
}
