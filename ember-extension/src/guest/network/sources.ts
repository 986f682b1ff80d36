// Where an element's remote addresses are kept.
//
// The author's address lives in `data-ember-src` (or `-srcset`, `-poster`, `-href`, the first three
// of which the loader writes too), and the real attribute holds the blob address once there is one.
// Keeping both in attributes makes them survive `cloneNode` and `innerHTML +=`.

import { avatarAt } from '../avatars';
import { onHost, remote } from './address';
import { isDirect } from './files';

export const ATTRIBUTES = new Map(
  Object.entries({
    img: ['src', 'srcset'],
    source: ['src', 'srcset'],
    audio: ['src'],
    video: ['src', 'poster'],
    track: ['src'],
    input: ['src'],
    image: ['href', 'xlink:href'],
  }),
);

export const keptName = (name: string): string => `data-ember-${name.replace('xlink:', '')}`;

let { getAttribute, setAttribute, removeAttribute } = Element.prototype;

/** Takes the methods anew once they are guarded: an unguarded one must never meet `call`. */
export function keepAttributeMethods(): void {
  ({ getAttribute, setAttribute, removeAttribute } = Element.prototype);
}

/** The attributes as the browser sees them. */
export const real = {
  get: (element: Element, name: string): string | null => getAttribute.call(element, name),
  set: (element: Element, name: string, value: string): void => setAttribute.call(element, name, value),
  remove: (element: Element, name: string): void => removeAttribute.call(element, name),
};

/** The remote value that the author gave this attribute. */
export const kept = (element: Element, name: string): string | null => real.get(element, keptName(name));

const addressesIn = (name: string, value: string): string[] =>
  name === 'srcset' ? candidates(value).map(({ url }) => url) : [value];

/** Whether the file has to come from the host. */
export function isRemote(name: string, value: string): boolean {
  return addressesIn(name, value).some((url) => remote(url) ?? avatarAt(url) ?? onHost(url));
}

/** The address that this attribute was given for the browser to load by itself, if any. */
export function directAddress(element: Element, name: string): string | undefined {
  return kept(element, name) === null ? undefined : addressesIn(name, real.get(element, name) ?? '').find(isDirect);
}

/** Moves aside the remote addresses that the parser has put into real attributes. */
export function setAside(element: Element): void {
  for (const name of ATTRIBUTES.get(element.localName) ?? []) {
    const value = real.get(element, name);
    if (value === null || !isRemote(name, value) || directAddress(element, name)) continue;
    real.set(element, keptName(name), value);
    real.remove(element, name);
  }
}

export interface Candidate {
  url: string;
  descriptor: string;
}

export function candidates(srcset: string): Candidate[] {
  // An address may hold commas; only those at its end part it from the next.
  const parts = srcset.matchAll(/([^\s,](?:\S*[^\s,])?)(?:,+|\s+([^,]*)|$)/g);
  return [...parts].map(([, url = '', descriptor = '']) => ({ url, descriptor: descriptor.trim() }));
}

/** The smallest picture that is sharp on this screen, or else the largest. */
export function bestCandidate(list: Candidate[]): Candidate | undefined {
  const density = ({ descriptor }: Candidate): number =>
    (parseFloat(descriptor) || 1) / (descriptor.endsWith('w') ? innerWidth || 1 : 1);
  const sorted = [...list].sort((a, b) => density(a) - density(b));
  return sorted.find((candidate) => density(candidate) >= devicePixelRatio) ?? sorted.at(-1);
}
