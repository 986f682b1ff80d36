// Lets handlers and other scripts reach the top-level names of a script that runs in a function.

import type { ScriptWrap } from '../../generated/protocol';

/** A name, and functions inside the script's scope that read and write it. */
type Access = [name: string, get: () => unknown, set?: (value: unknown) => void];

const published = new Set<string>();

/** The statement that opens a wrapped script and calls `share`. */
export function shareStatement({ shared, visible }: ScriptWrap): string {
  const writable = shared.map((name) => `["${name}",()=>${name},__value=>{${name}=__value}]`);
  const readable = visible.map((name) => `["${name}",()=>${name}]`);
  return `__ember.share([${[...writable, ...readable].join()}])`;
}

export function share(names: Access[]): void {
  for (const [name, get, set] of names) {
    if (!set && Object.hasOwn(window, name) && !published.has(name)) continue;
    published.add(name);
    const earlier: unknown = Reflect.get(window, name);
    const read = (): unknown => {
      try {
        return get();
      } catch {
        // Not initialized yet, as in `const game = window.game ?? {}`.
        return earlier;
      }
    };
    const write = (value: unknown): void => {
      try {
        set?.(value);
        if (set) return;
      } catch {
        // A constant, as in `const game = {}; window.game = game`.
      }
      Object.defineProperty(window, name, { configurable: true, enumerable: true, writable: true, value });
    };
    // An earlier script's `var` or function cannot be redefined, only assigned.
    if (!Reflect.defineProperty(window, name, { configurable: true, get: read, set: write })) {
      Reflect.set(window, name, read());
    }
  }
}
