// Stand-ins for the members of `location` that navigate. The loader puts their names in the code.
//
// Pages load themselves again under a new query to get past a cache, and go on once the query is
// there. A frame's address cannot keep one, so such a page would reload for ever.

import { goToFragment } from './history';

function go(address: unknown): void {
  const written = String(address);
  const [, query, fragment] = /^(?:about:srcdoc)?(\?[^#]*)?(#.*)?$/s.exec(written) ?? [];
  if (fragment) goToFragment(fragment);
  else if (!query) location.replace(written);
}

export function installLocation(): void {
  Object.defineProperties(Location.prototype, {
    __emberGo: { value: go },
    __emberHref: { get: () => location.href, set: go },
  });
}
