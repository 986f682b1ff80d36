// Runs the author's scripts and libraries. It is installed last, before the markup is parsed.

import { installErrors } from './errors';
import { installLibraries } from './libraries';
import { installLoopGuard } from './loops';
import { installModules } from './modules';
import { installRemoteScripts } from './remote';
import { installScripts } from './scripts';

export function installLoader(): void {
  installErrors();
  installLoopGuard();
  installRoot();
  const finished = installScripts();
  installLibraries(finished);
  installModules();
  installRemoteScripts();
}

/** `root` gives way to an author's own variable of that name. */
function installRoot(): void {
  let fragment: Element | null = null;
  Object.defineProperty(window, 'root', {
    configurable: true,
    get() {
      fragment ??= document.querySelector('[data-ember-root]');
      return fragment ?? document.getElementById('root') ?? document.body;
    },
    set(value: unknown) {
      Object.defineProperty(window, 'root', { configurable: true, enumerable: true, writable: true, value });
    },
  });
}
