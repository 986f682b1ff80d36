// Closes the ways out that a Content Security Policy leaves open: connection hints, WebRTC,
// and new frames or documents, whose fresh globals would bring both back. It also keeps
// data from running as the app's code.
//
// This must run before any other code keeps a copy of a method that it replaces.

import { guardElements } from './elements';
import { guardForeignCode } from './foreign-code';
import { needsNonces, requireNonces } from './nonces';
import { guardParsing } from './parsing';
import { addPolicy } from './policy';
import { guardPrinting } from './print';
import { enforceTrustedTypes } from './trusted-types';
import { guardWrite } from './write';

export function installGuards(): void {
  // Browsers may look up the host of every `<a>`. Once off, this cannot be turned on again.
  addPolicy('x-dns-prefetch-control', 'off');
  for (const name of Object.getOwnPropertyNames(window)) {
    if (/^(webkit|moz)?RTC/.test(name)) Reflect.deleteProperty(window, name);
  }
  if (needsNonces) requireNonces();
  guardPrinting();
  const trust = enforceTrustedTypes();
  guardForeignCode(trust);
  guardParsing(trust);
  guardWrite();
  guardElements();
}
