// The import map, which holds the author's modules, the outside ones, and a module for each imported library.
//
// A library loads once, as a classic script. Its module re-exports that global, so an import
// and an ambient use get the same instance, as Vue and its plugins require.

import type { LibrarySetup } from '../../generated/protocol';
import { Failure } from '../../phrase';
import { boot } from '../channel';
import { remote } from '../network/address';
import { asLack } from './errors';
import { withSourceUrl } from './libraries';
import { knownForm, namedAsOutside, notInSource, scriptUrl } from './outside';
import { atSourceLine } from './scripts';

export function installModules(): void {
  const imports = new Map<string, string>();
  for (const [index, script] of boot.page.scripts.entries()) {
    if (!script.module) continue;
    imports.set(`ember-script-${String(index)}`, scriptUrl(atSourceLine(script, script.code), script.address));
  }
  for (const setup of boot.page.setups) {
    if (setup.addresses.length === 0) continue;
    const url = scriptUrl(setup.module ? setup.entries.map(withSourceUrl).join('\n') : reExports(setup));
    for (const address of setup.addresses) imports.set(address, url);
  }
  for (const { specifier, code } of boot.page.modules) {
    imports.set(specifier, scriptUrl(namedAsOutside(code, specifier), specifier));
  }
  for (const [written, address] of boot.page.spellings) {
    const url = imports.get(address);
    if (url !== undefined) imports.set(written, url);
  }
  // An `import()` whose argument is made at run time goes through this. `base` is its file's address.
  const resolve = (specifier: unknown, base: string | null): string => {
    const written = String(specifier);
    const address = base !== null && /^\.{0,2}\//.test(written) ? new URL(written, base).href : written;
    const known = knownForm(address, (form) => imports.has(form));
    return known ?? (remote(address) ? failingModule(address) : address);
  };
  Object.defineProperty(window, '__emberResolve', { value: resolve });
  const notLoaded = (address: string): Failure => asLack(new Failure(notInSource(address)), notInSource(address));
  Object.defineProperty(window, '__emberNotLoaded', { value: notLoaded });
  if (imports.size === 0) return;
  const map = document.createElement('script');
  map.type = 'importmap';
  map.text = JSON.stringify({ imports: Object.fromEntries(imports) });
  document.head.append(map);
}

/** Its import fails with the reason, which the app may catch. The frame's policy would report it regardless. */
function failingModule(address: string): string {
  return scriptUrl(`throw __emberNotLoaded(${JSON.stringify(address)})`, address);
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
