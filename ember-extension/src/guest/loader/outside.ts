// Finds the kept copy that an address stands for. The frame itself fetches no code.

import type { Loadable, Translatable } from '../../generated/protocol';
import { phrase } from '../../phrase';
import { boot } from '../channel';
import { remote, withoutFragment } from '../network/address';

/** What the name of an outside file starts with in stack traces. */
export const OUTSIDE_URL = 'ember-outside/';

const spellings = new Map(boot.page.spellings);

/** The first of an address's forms that is `known`. A query, or its end, may only be there to get past caches. */
export function knownForm(written: string, known: (address: string) => boolean): string | undefined {
  const shorter = [...written.matchAll(/[?&]/g)].map(({ index }) => written.slice(0, index));
  const forms = [written, ...shorter.filter((form) => written.lastIndexOf('?', form.length) >= 0).reverse()];
  return forms.flatMap((form) => [form, spellings.get(form) ?? withoutFragment(remote(form) ?? form)]).find(known);
}

export function loadableAt(written: string, isPage: boolean): Loadable | undefined {
  const find = (address: string): Loadable | undefined =>
    boot.page.loadables.find((each) => each.address === address && each.isPage === isPage);
  return find(knownForm(written, (address) => find(address) !== undefined) ?? '');
}

export function notInSource(address: string): Translatable {
  return phrase`The outside code at ${address} is not loaded: Ember fetches code only from a whole address in a script tag, an import or a call that loads it.`;
}

export function namedAsOutside(code: string, address: string): string {
  return `${code}\n//# sourceURL=${OUTSIDE_URL}${encodeURI(address).replace(/%25/g, '%').replace(/'/g, '%27')}`;
}

/** The blob addresses of outside files, whose lines are not the app's. */
export const outsideBlobs = new Set<string>();

export function scriptUrl(code: string, address: string | null = null): string {
  const url = URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));
  if (address !== null) outsideBlobs.add(url);
  return url;
}
