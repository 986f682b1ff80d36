// The import map, which holds the author's modules and a module for each imported library.
//
// A library loads once, as a classic script. Its module re-exports that global, so an import
// and an ambient use get the same instance, as Vue and its plugins require.

import type { LibrarySetup } from '../../generated/protocol';
import { boot } from '../channel';
import { atSourceLine } from './scripts';

export function installModules(): void {
  const imports = new Map<string, string>();
  for (const [index, script] of boot.page.scripts.entries()) {
    if (script.module) imports.set(`ember-script-${String(index)}`, moduleUrl(atSourceLine(script, script.code)));
  }
  for (const { specifier, code } of boot.page.modules) imports.set(specifier, moduleUrl(code));
  for (const setup of boot.page.setups) {
    if (setup.addresses.length === 0) continue;
    const url = moduleUrl(reExports(setup));
    for (const address of setup.addresses) imports.set(address, url);
  }
  if (imports.size === 0) return;
  const map = document.createElement('script');
  map.type = 'importmap';
  map.text = JSON.stringify({ imports: Object.fromEntries(imports) });
  document.head.append(map);
}

function reExports({ global }: LibrarySetup): string {
  if (global === null) return 'export default undefined';
  const library = Object(Reflect.get(window, global)) as object;
  const members = Object.getOwnPropertyNames(library).filter((name) => !/^(default|caller|arguments)$/.test(name));
  const values = new Map([
    [global, 'library'],
    ['default', 'library.default??library'],
    ...members.map((name): [string, string] => [name, `library[${JSON.stringify(name)}]`]),
  ]);
  const exports = [...values].map(([name, value], index) => {
    return `const _${String(index)}=${value};export{_${String(index)} as ${JSON.stringify(name)}};`;
  });
  // Read now, before the author's code can give the global's name to something else.
  Object.defineProperty(window, `__ember${global}`, { configurable: true, value: library });
  return `const library=__ember${global};${exports.join('')}`;
}

function moduleUrl(code: string): string {
  return URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));
}
