// Tavern Helper's interface, for an app whose source uses it.
//
// Getters answer from the snapshot, which holds only what the app may read, and everything else
// is a call that the host judges. `ember-analysis/src/helper_names.json` lists every name.

import { boot } from '../channel';
import { injectionFunctions } from '../injections';
import { lorebookFunctions } from '../lorebooks';
import { audioFunctions } from './audio';
import { characterFunctions, characterMembers } from './character';
import { environment, idleMembers } from './environment';
import { events, watchEvents } from './events';
import { generation } from './generate';
import { globals as sharedGlobals } from './globals';
import { watchMacroValues } from './macro-values';
import { messages } from './messages';
import { Mvu, serveMvuEvents, watchStoredState } from './mvu';
import { installParent } from './parent';
import { regexFunctions } from './regexes';
import { installScriptQuery, scriptFunctions, watchButtons } from './script';
import { watchScriptVariables } from './script-variables';
import { makeSillyTavern, versions } from './sillytavern';
import { triggerSlash } from './slash';
import { installSnapshot, snapshot } from './snapshot';
import { idleToastr, toastr } from './toastr';
import { explainMissingNames, noteMissing, noteRefusedNames } from './unavailable';
import { registerMvuSchema, serveUpdater } from './updater';
import { variables, watchVariables } from './variables';

type Callback = (this: unknown, ...args: unknown[]) => unknown;

export function installTavernHelper(): void {
  if (!boot.snapshot) return;
  installSnapshot(boot.snapshot);
  watchVariables();
  watchMacroValues();
  watchEvents();
  if (boot.script) installScript();
  else watchStoredState();
  serveMvuEvents();
  explainMissingNames();
  noteRefusedNames();
  const functions = {
    ...variables,
    ...messages,
    ...generation,
    ...injectionFunctions,
    ...lorebookFunctions,
    ...versions,
    ...events,
    ...sharedGlobals,
    ...scriptFunctions,
    ...characterFunctions,
    ...regexFunctions,
    ...audioFunctions,
    ...environment,
    triggerSlash,
    triggerSlashWithResult: triggerSlash,
    reloadIframe: () => location.reload(),
    refreshOneMessage,
    errorCatched,
    getIframeName,
    getMessageId,
  };
  const globals = {
    ...functions,
    SillyTavern: Object.assign(Object.defineProperties(makeSillyTavern(), characterMembers), idleMembers),
    TavernHelper: noteMissing('TavernHelper', functions),
    Mvu: noteMissing('Mvu', Mvu),
  };
  Object.assign(window, globals, { registerMvuSchema });
  installParent(Object.keys(globals));
}

/** After the libraries have loaded. The real toastr would draw markup, outside a short frame. */
export function adaptLibraries(): void {
  installScriptQuery();
  if ('toastr' in window) Object.assign(window.toastr as object, toastr);
  // As a member of a window that is handed around, it is not inferred.
  else if (boot.snapshot) Object.assign(window, { toastr: { ...toastr, ...idleToastr } });
}

function installScript(): void {
  serveUpdater();
  watchButtons();
  watchScriptVariables();
}

function errorCatched(callback: Callback): Callback {
  const fail = (error: unknown): never => {
    // Whoever called may yet catch it.
    console.error(error);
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

/** Any other message is drawn as it changes. The app's own waits until the app stops. */
function refreshOneMessage(id: unknown): Promise<void> {
  if (!boot.script && Number(id) === snapshot.own) location.reload();
  return Promise.resolve();
}

function getIframeName(): string {
  return boot.script ? `TH-script--${boot.script.name}--${boot.script.id}` : `TH-message--${snapshot.own}--0`;
}

function getMessageId(frameName: string): number {
  const id = /^TH-message--(\d+)--/.exec(frameName)?.[1];
  if (id === undefined) throw new Error(`getMessageId: ${frameName} is not the name of a message's frame`);
  return Number(id);
}
