// Keeps an app from printing, which `allow-modals` would let it do.

import { phrase } from '../../phrase';
import { log } from '../console';
import { lowerCase, replaceMethod, text } from './primitives';

export function guardPrinting(): void {
  const refuse = (): void => log('warn', phrase`An app cannot print.`);
  window.print = refuse;
  replaceMethod(Document.prototype, 'execCommand', (run, self, command: unknown, ui: unknown, value: unknown) => {
    const name = text(command);
    if (lowerCase(name) !== 'print') return run(self, name, ui, value);
    refuse();
    return false;
  });
}
