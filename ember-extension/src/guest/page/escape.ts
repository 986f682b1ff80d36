// Passes on an Escape that the app has no use for. Keys do not leave a frame by themselves.

import { reportEscape } from '../channel';
import { listenFirst } from '../guards/listeners';
import { asDefaultAction } from './events';
import { isInNotice } from './notice';

export function installEscape(): void {
  listenFirst('keydown', (event) => {
    if (event.key !== 'Escape' || !event.isTrusted || event.repeat || event.isComposing) return;
    if (!isInNotice(event) && !closesSomething()) asDefaultAction(event, reportEscape);
  });
}

/** Whether the browser will use the key to close a dialog or a popover. */
function closesSomething(): boolean {
  // `:is` forgives a selector that this browser does not know.
  return document.querySelector(':is(dialog:modal, :popover-open:not([popover=manual i]))') !== null;
}
