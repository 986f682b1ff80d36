// Scripts that the app asks for while it runs.
//
// The frame's policy blocks every web address. A script with a kept copy runs from that. One that
// the catalog stands in for has loaded already, so it only has to fire `load`.

import { boot } from '../channel';
import { knownForm, loadableAt, namedAsOutside, scriptUrl } from './outside';
import { mayCatch, tellOfBlockedScript } from './refused-scripts';

const EMPTY_SCRIPT = 'data:text/javascript,';

export function installRemoteScripts(): void {
  const served = new Set(boot.page.setups.flatMap(({ addresses }) => addresses));
  const local = <Address>(script: HTMLScriptElement, address: Address): Address | string => {
    mayCatch(String(address), () => script.onerror !== null);
    const copy = loadableAt(String(address), false);
    if (copy?.obstacle === null) return scriptUrl(namedAsOutside(copy.text, copy.address), copy.address);
    return knownForm(String(address), (form) => served.has(form)) === undefined ? address : EMPTY_SCRIPT;
  };
  const { prototype } = HTMLScriptElement;
  const src = Object.getOwnPropertyDescriptor(prototype, 'src');
  Reflect.defineProperty(prototype, 'src', {
    ...src,
    set(this: HTMLScriptElement, address: string) {
      src?.set?.call(this, local(this, address));
    },
  });
  prototype.setAttribute = function (name, value) {
    Element.prototype.setAttribute.call(this, name, name === 'src' ? local(this, value) : value);
  };

  document.addEventListener('securitypolicyviolation', ({ effectiveDirective, blockedURI }) => {
    if (effectiveDirective.startsWith('script-src') && /^https?:/.test(blockedURI)) {
      tellOfBlockedScript(blockedURI);
    }
  });
}
