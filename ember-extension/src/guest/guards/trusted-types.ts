// Has the browser itself send all markup through the guards.
//
// The replaced methods cover the ways of parsing that we know. This also covers those that a
// later browser adds, and one that no replacement can reach: assigning a `javascript:` address
// to `location`. Where the sandbox lets that run, its result is a document with fresh globals.

import { guarded } from './foreign-code';
import { addPolicy } from './policy';
import { uncurry } from './primitives';

type Rule = (input: string, ...details: unknown[]) => string | null;
type Rules = Partial<Record<'createHTML' | 'createScript' | 'createScriptURL', Rule>>;
interface Factory {
  createPolicy(name: string, rules: Rules): { createHTML: (input: string) => unknown };
}

const same = (input: string): string => input;

/** Returns the one way to pass markup to the browser as it is. */
export function enforceTrustedTypes(): (markup: string) => unknown {
  const factory = Reflect.get(window, 'trustedTypes') as Factory | undefined;
  if (!factory) return same;

  const own = factory.createPolicy('ember', { createHTML: same });
  factory.createPolicy('default', {
    createHTML: guarded,
    createScript: (input, _type, sink) => (sink === 'Location href' ? null : input),
    createScriptURL: same,
  });
  addPolicy('Content-Security-Policy', "require-trusted-types-for 'script'; trusted-types 'none'");

  // Libraries make policies of their own. These give plain strings, which meet the rules above.
  const imitation = (name: string, rules: Rules = {}): object => ({
    createHTML: same,
    createScript: same,
    createScriptURL: same,
    ...rules,
    name,
  });
  Reflect.set(Object.getPrototypeOf(factory) as object, 'createPolicy', imitation);

  const createHTML = uncurry(own.createHTML);
  return (markup) => createHTML(own, markup);
}
