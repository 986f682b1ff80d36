// What only a card's script has: an id, buttons, and a `$` that expects the host's page.

import type { ScriptButton } from '../../generated/protocol';
import { boot, call, on } from '../channel';
import { helperData } from './character';
import { emit, subscribe, type Listener } from './listeners';
import { askForStandIn } from './parent';
import { isTable, type Table } from './tables';

type Query = (selector: unknown, context?: unknown) => { length: number };

const COMPOSER = /^#send_(textarea|but)$/;
/** The parts of SillyTavern's page that scripts look for most. */
const HOST_PART =
  /^\s*(#(chat|sheld|send_|form_sheld|top-|extensions|qr--|tavern_helper|rm_|options)|(div)?\.(mes|last_mes)\b|\[mesid)/;

let buttons = boot.script?.buttons ?? [];
let info: string | undefined;

export const scriptFunctions = {
  getScriptId: (): string => own('getScriptId').id,
  getScriptName: (): string => own('getScriptName').name,
  getScriptInfo: (): string => (info ??= storedInfo(own('getScriptInfo').id)),
  replaceScriptInfo: (text: unknown) => void (info = String(text)),
  getAllEnabledScriptButtons() {
    const shown = buttons.filter(({ visible }) => visible);
    const described = shown.map(({ name }) => ({ button_id: getButtonEvent(name), button_name: name }));
    return boot.script && shown.length > 0 ? { [boot.script.id]: described } : {};
  },
  getButtonEvent,
  eventOnButton: (name: string, listener: Listener) => subscribe({ name: getButtonEvent(name), listener, once: false }),
  getScriptButtons: (): ScriptButton[] => structuredClone(buttons),
  // Older scripts give their own id first.
  replaceScriptButtons: (...args: unknown[]) => replaceButtons(args.at(-1) as ScriptButton[]),
  appendInexistentScriptButtons: (...args: unknown[]) =>
    replaceButtons([
      ...buttons,
      ...(args.at(-1) as ScriptButton[]).filter(({ name }) => buttons.every((each) => each.name !== name)),
    ]),
  updateScriptButtonsWith(update: (buttons: ScriptButton[]) => ScriptButton[] | Promise<ScriptButton[]>) {
    const result = update(structuredClone(buttons));
    return result instanceof Promise ? result.then(replaceButtons) : replaceButtons(result);
  },
};

export function watchButtons(): void {
  on('pressed', ({ button }) => emit(getButtonEvent(button)));
}

/** After the libraries have loaded. Under Tavern Helper a script's `$` searches SillyTavern's page. */
export function installScriptQuery(): void {
  const jQuery = Reflect.get(window, 'jQuery') as Query | undefined;
  if (!boot.script || boot.standIn || !jQuery) return;
  const apply = (_: Query, __: unknown, [selector, context]: unknown[]): unknown => {
    const found = jQuery(selector, context);
    if (typeof selector !== 'string' || context !== undefined || found.length > 0) return found;
    if (boot.snapshot && COMPOSER.test(selector)) return jQuery(selector, parent.document);
    if (HOST_PART.test(selector)) askForStandIn();
    return found;
  };
  Reflect.set(window, '$', new Proxy(jQuery, { apply }));
}

function own(name: string): NonNullable<typeof boot.script> {
  if (!boot.script) throw new Error(`${name} works only in a card's script`);
  return boot.script;
}

function storedInfo(id: string): string {
  const within = (item: unknown): Table[] =>
    isTable(item) ? [item, ...[item['scripts'], item['value']].flat().flatMap(within)] : [];
  const stored = helperData()
    .scripts.flatMap(within)
    .find((each) => each['id'] === id)?.['info'];
  return typeof stored === 'string' ? stored : '';
}

function getButtonEvent(name: string): string {
  return `${own('getButtonEvent').id}_button_${name}`;
}

function replaceButtons(list: ScriptButton[]): ScriptButton[] {
  buttons = list.map(({ name, visible }) => ({ name: String(name), visible: Boolean(visible) }));
  void call({ kind: 'scriptButtons', buttons });
  return list;
}
