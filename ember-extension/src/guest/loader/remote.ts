// Scripts that the app asks for while it runs.
//
// The frame's policy blocks them all. One that the catalog stands in for has loaded already, so
// it only has to fire `load`; any other is reported by its address.

import { boot } from '../channel';
import { report } from './errors';

const EMPTY_SCRIPT = 'data:text/javascript,';
/** What jQuery's `getScript` adds to an address. */
const CACHE_BUSTER = /[?&]_=\d+$/;

export function installRemoteScripts(): void {
  const served = new Set(boot.page.setups.flatMap(({ addresses }) => addresses));
  const emptyIfServed = <Address>(address: Address): Address | string =>
    served.has(String(address).replace(CACHE_BUSTER, '')) ? EMPTY_SCRIPT : address;
  const { prototype } = HTMLScriptElement;
  const src = Object.getOwnPropertyDescriptor(prototype, 'src');
  Reflect.defineProperty(prototype, 'src', {
    ...src,
    set(this: HTMLScriptElement, address: string) {
      src?.set?.call(this, emptyIfServed(address));
    },
  });
  prototype.setAttribute = function (name, value) {
    Element.prototype.setAttribute.call(this, name, name === 'src' ? emptyIfServed(value) : value);
  };

  document.addEventListener('securitypolicyviolation', ({ effectiveDirective, blockedURI }) => {
    if (effectiveDirective.startsWith('script-src') && /^https?:/.test(blockedURI)) {
      report(`The outside script ${blockedURI} is not one of Ember's libraries, so it is not loaded.`);
    }
  });
}
