// Tavern Helper's interface, for an app whose source uses it.
//
// Getters answer from the snapshot, which holds only what the app may read, and everything else
// is a call that the host judges. A name that Ember lacks is not defined, so a feature test
// takes its other branch, and an unguarded use fails under that name.

import { boot } from '../channel';
import { report } from '../loader/errors';
import { events, watchEvents } from './events';
import { messages } from './messages';
import { Mvu } from './mvu';
import { installParent } from './parent';
import { triggerSlash } from './slash';
import { installSnapshot, snapshot } from './snapshot';
import { toastr } from './toastr';
import { explain, explainMissingNames, noteMissing, unavailable } from './unavailable';
import { variables, watchVariables } from './variables';

type Callback = (this: unknown, ...args: unknown[]) => unknown;

export function installTavernHelper(): void {
  if (!boot.snapshot) return;
  installSnapshot(boot.snapshot);
  watchVariables();
  watchEvents();
  explainMissingNames();
  const functions = {
    ...variables,
    ...messages,
    ...events,
    triggerSlash,
    errorCatched,
    waitGlobalInitialized,
    getIframeName,
    getMessageId,
  };
  const globals = { ...functions, TavernHelper: noteMissing('TavernHelper', functions), Mvu: noteMissing('Mvu', Mvu) };
  Object.assign(window, globals);
  installParent(Object.keys(globals));
}

/** After the libraries have loaded. The real toastr would draw markup, outside a short frame. */
export function installToastr(): void {
  if ('toastr' in window) Object.assign(window.toastr as object, toastr);
}

function errorCatched(callback: Callback): Callback {
  const fail = (error: unknown): never => {
    explain(error);
    report(error);
    throw error;
  };
  return function (...args) {
    try {
      const result = callback.apply(this, args);
      return result instanceof Promise ? result.catch(fail) : result;
    } catch (error) {
      return fail(error);
    }
  };
}

/** The stored state can be read whether or not MVU's updater is running. */
function waitGlobalInitialized(name: unknown): Promise<void> {
  return name === 'Mvu' ? Promise.resolve() : Promise.reject(unavailable(`waitGlobalInitialized('${String(name)}')`));
}

function getIframeName(): string {
  return `TH-message--${snapshot.own}--0`;
}

function getMessageId(frameName: string): number {
  const id = /^TH-message--(\d+)--/.exec(frameName)?.[1];
  if (id === undefined) throw new Error(`getMessageId: ${frameName} is not the name of a message's frame`);
  return Number(id);
}
