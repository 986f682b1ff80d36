// Loads the app's libraries from the files that the host has fetched and checked.

import type { LibrarySetup } from '../../generated/protocol';
import { boot } from '../channel';
import { withEventsHeld } from './events';
import { adaptJQuery } from './jquery';
import { installTailwind } from './tailwind';

interface CommonJsModule {
  exports: unknown;
}

/** SillyTavern has only the solid font, so a regular icon is the outline of its solid one. */
const REGULAR_ICONS = `:is(.far,.fa-regular):not(.fas,.fa-solid)::before{font-family:"Font Awesome 6 Free";font-weight:900;
-webkit-text-fill-color:transparent;-webkit-text-stroke:max(1px,.07em) currentColor}`;

/** `finished` resolves when the author's scripts have run to their end. */
export function installLibraries(finished: Promise<void>): void {
  for (const setup of boot.page.setups) {
    if (setup.module) continue;
    if (setup.alias === 'tailwind') {
      installTailwind(() => load(setup));
      continue;
    }
    // p5 starts a global sketch on `load`, when a script that awaits has not set its variables.
    const { release } = withEventsHeld(setup.alias === 'p5' ? ['load'] : [], () => {
      load(setup);
    });
    if (setup.alias === 'jquery') adaptJQuery();
    if (setup.alias === 'fontawesome') addStyle(REGULAR_ICONS);
    addEventListener('load', () => void finished.then(release));
  }
}

function load({ entries, commonjs, global, after }: LibrarySetup): void {
  for (const file of entries) {
    if (file.endsWith('.css')) addStyle(contentOf(file));
    else if (commonjs && global !== null) Reflect.set(window, global, requireFile(file, new Map()));
    else evaluate(withSourceUrl(file));
  }
  if (after !== null) evaluate(after);
}

function contentOf(file: string): string {
  const content = boot.files[file];
  if (content === undefined) throw new Error(`The library file ${file} is missing.`);
  return content;
}

export function withSourceUrl(file: string): string {
  return `${contentOf(file)}\n//# sourceURL=ember-library/${file.replace(/^\//, '')}`;
}

function evaluate(code: string): void {
  const script = document.createElement('script');
  script.text = code;
  document.head.append(script);
  script.remove();
}

/** Points the stylesheet's fonts at the ones that came with it. */
function addStyle(css: string): void {
  const style = document.createElement('style');
  style.textContent = css.replace(/url\(\.\.(\/[^)]+\.woff2)\)/g, (original, file: string) => {
    const font = boot.files[file];
    return font === undefined ? original : `url(data:font/woff2;base64,${font})`;
  });
  document.head.append(style);
}

function requireFile(file: string, loaded: Map<string, CommonJsModule>): unknown {
  let module = loaded.get(file);
  if (!module) {
    module = { exports: {} };
    loaded.set(file, module);
    const require = (path: string): unknown => {
      // Node's own modules are asked only for debugging switches and for what a browser also has.
      if (!path.startsWith('.')) return { env: {} };
      return requireFile(new URL(path, `file:///${file}`).pathname.slice(1), loaded);
    };
    // eslint-disable-next-line @typescript-eslint/no-implied-eval -- Running the file is the job.
    const body = new Function('module', 'exports', 'require', withSourceUrl(file));
    body.call(module.exports, module, module.exports, require);
  }
  return module.exports;
}
