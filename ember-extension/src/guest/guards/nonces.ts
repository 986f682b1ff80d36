// Refuses `javascript:` addresses where Trusted Types cannot, as in Safari before version 26.
//
// The result of such an address is a document with fresh globals. A policy blocks them only along
// with all inline scripts that lack a nonce, so every script is given one. `'strict-dynamic'`
// would spare us that, but under it WebKit lets `import()` past every policy.

import { NONCE } from '../../frames/nonce';
import { addPolicy } from './policy';
import { replaceAccessor, replaceMethod } from './primitives';

export const needsNonces = !('trustedTypes' in window);

const POLICY = `script-src 'nonce-${NONCE}' 'unsafe-eval' blob: data:; script-src-attr 'unsafe-inline'`;

export function requireNonces(): void {
  addPolicy('Content-Security-Policy', POLICY);

  for (const owner of [HTMLElement.prototype, SVGElement.prototype]) {
    replaceAccessor<Element>(owner, 'nonce', { set: (set, self) => set(self, NONCE) });
  }
  for (const name of ['createElement', 'createElementNS']) {
    replaceMethod(Document.prototype, name, (create, self, first: unknown, second: unknown, third: unknown) =>
      marked(create(self, first, second, third)),
    );
  }
  // Code that copies a script's attributes would put another nonce in the place of ours.
  for (const name of ['setAttribute', 'setAttributeNode']) {
    replaceMethod(Element.prototype, name, (set, self, first: unknown, second: unknown) => {
      const result = set(self, first, second);
      marked(self);
      return result;
    });
  }
  replaceMethod(Range.prototype, 'createContextualFragment', (parse, self, markup: unknown) => {
    const fragment = parse(self, markup) as DocumentFragment;
    fragment.querySelectorAll('script').forEach(marked);
    return fragment;
  });
}

function marked(element: unknown): unknown {
  if (element instanceof HTMLScriptElement || element instanceof SVGScriptElement) element.nonce = NONCE;
  return element;
}
