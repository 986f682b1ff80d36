// Which TypeScript file imports which. An import of types alone counts too.

import fs from 'node:fs';
import path from 'node:path';

import typescript from 'typescript';

const RESOLUTION = { moduleResolution: typescript.ModuleResolutionKind.Bundler };

/** Maps each file under `folder` to the files that it imports. */
export function typescriptImports(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.ts'));
  return new Map(names.map((name) => path.resolve(folder, name)).map((file) => [file, importsOf(file)]));
}

function importsOf(file) {
  return typescript.preProcessFile(fs.readFileSync(file, 'utf8')).importedFiles.flatMap(({ fileName }) => {
    const { resolvedModule } = typescript.resolveModuleName(fileName, file, RESOLUTION, typescript.sys);
    return resolvedModule ? [path.resolve(resolvedModule.resolvedFileName)] : [];
  });
}
