// Bundles the extension's TypeScript and CSS.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

import esbuild from 'esbuild';

import { root } from './paths.mjs';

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
  ]);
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

/** Serves `ember:guest`, `ember:wrapper` and stylesheets as strings. */
const textImports = {
  name: 'text-imports',
  setup(build) {
    build.onResolve({ filter: /^ember:(guest|wrapper)$/ }, (args) => ({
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
