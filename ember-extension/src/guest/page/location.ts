// A stand-in for `location`, which the loader gives to the author's code in place of the real one.
//
// Chromium connects to an address even when it refuses to go there, so it is never told of one.

import { NAVIGATING } from '../../frames/envelope';
import { text } from '../guards/primitives';
import { goToFragment } from './history';

/** A frame's address has none of these to change, so a write to one does nothing. */
const FIXED_PARTS = [
  'origin',
  'protocol',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'ancestorOrigins',
] as const;

/** Taken before `parent` is replaced. */
const wrapper = parent;

function go(address: unknown): void {
  const written = text(address).trim();
  const [own, query, fragment] = /^(?:about:srcdoc)?(\?[^#]*)?(#.*)?$/s.exec(written) ?? [];
  if (fragment) return goToFragment(fragment);
  // Pages load themselves again under a new query to get past a cache, and go on once the query is
  // there. A frame's address cannot keep one, so such a page would reload for ever.
  if (query || /^javascript:/i.test(written)) return;
  if (own === undefined) wrapper.postMessage(NAVIGATING, '*');
  else location.reload();
}

function setHash(value: unknown): void {
  const url = Object.assign(new URL(location.href), { hash: text(value) });
  if (url.hash !== location.hash) goToFragment(url.hash || '#');
}

function makeStandIn(): object {
  const part = (name: keyof Location, set: (value: unknown) => void): [string, PropertyDescriptor] => [
    name,
    { enumerable: true, get: () => location[name], set },
  ];
  const parts = [part('href', go), part('hash', setHash), ...FIXED_PARTS.map((name) => part(name, () => undefined))];
  return Object.assign(Object.create(Location.prototype, Object.fromEntries(parts)) as object, {
    assign: go,
    replace: go,
    reload: () => location.reload(),
    toString: () => location.href,
  });
}

export function installLocation(): void {
  const standIn = makeStandIn();
  const { get, set } = Reflect;
  const withStandIn = (owner: object): object =>
    new Proxy(owner, {
      get: (_, key): unknown => (key === 'location' ? standIn : get(owner, key)),
      set: (_, key, value) => (key === 'location' ? (go(value), true) : set(owner, key, value)),
    });
  const [ownWindow, ownDocument] = [withStandIn(window), withStandIn(document)];
  Object.defineProperty(window, '__emberStandIn', {
    value(value: unknown): unknown {
      if (value === window) return ownWindow;
      if (value === document) return ownDocument;
      return value === location ? standIn : value;
    },
  });
}
