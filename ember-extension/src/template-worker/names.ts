// All that a template sees beside JavaScript's own names. `ember_template::names` lists them.

import _ from 'ember:library/lodash';
import * as YAML from 'ember:library/yaml';

import { chatFunctions } from './chat';
import { current, LIVE } from './current';
import { evaluate, Fault, quotedTemplates, type Names } from './evaluate';
import { codes, described, findEntry, type Found } from './lore';
import { merged } from './tables';
import { variableFunctions } from './variables';

/** How deep templates may run each other. */
const MAX_DEPTH = 50;
const NAME_MACRO = new RegExp(`\\{${LIVE}\\{(user|char)\\}\\}|<${LIVE}(user|char|bot)>`, 'gi');
/** Stands on both sides of a key, for the texts that all templates have added under it. */
const OUTLET = '\uFDD2';

/** A template runs while a prompt is built, and has nobody to talk to. */
const say = (...words: unknown[]): void => console.info(...words);

/** The same for every template of this worker. `define` adds to it. */
export const common: Names = Object.assign(Object.create(null) as Names, variableFunctions(), chatFunctions, {
  _,
  YAML,
  window: globalThis,
  alert: say,
  toastr: { info: say, success: say, warning: say, error: say },
  message_id: undefined,
  swipe_id: undefined,
  define: (name: string, value: unknown) => void _.set(common, name, value),
  injectPrompt: (key: unknown, text: unknown, order = 100) =>
    void current.effects.injected.push({ key: String(key), text: String(text), order: Number(order) || 0 }),
  getPromptsInjected: (key: unknown) => OUTLET + String(key) + OUTLET,
  hasPromptsInjected: (key: unknown) => current.effects.injected.some((each) => each.key === key),
});
Object.defineProperty(common, 'variables', { get: merged });

/** The names that differ from one template to the next. `data` is what its callers have passed. */
export function ownNames(entry: Found | undefined, data: Names = {}, depth = 0): Names {
  const inner = (found: Found | undefined, more: unknown): Names => {
    if (depth === MAX_DEPTH) throw new RangeError(`templates run each other more than ${MAX_DEPTH} deep`);
    return ownNames(found, { ...data, ...(more as Names) }, depth + 1);
  };
  async function getwi(...given: unknown[]): Promise<string> {
    const [found, more] = findEntry(given, entry?.book);
    if (!found) return '';
    const [text, address] = [codes.get(found.template), { book: found.book, uid: found.uid }];
    // The runtime knows why.
    if (text === undefined) throw new Fault('', 0, address);
    const code = { text, template: found.template };
    return evaluate(code, Object.create(common) as Names, inner(found, more)).then(withNames, (fault: Fault) => {
      fault.entry ??= address;
      throw fault;
    });
  }
  function activewi(...given: unknown[]): Promise<object | null> {
    const [found, force] = findEntry(given, entry?.book);
    if (found) current.effects.activated.push({ book: found.book, uid: found.uid, force: Boolean(force) });
    return Promise.resolve(found ? described(found) : null);
  }
  async function evalTemplate(text: string, more: unknown): Promise<string> {
    const code = quotedTemplates.get(text);
    if (code) return withNames(await evaluate(code, Object.create(common) as Names, inner(entry, more)));
    if (!/<%[^]*%>/.test(text)) return text;
    throw new TypeError('evalTemplate runs only a valid template that is written out as one string');
  }
  return Object.assign(Object.create(null) as Names, data, {
    world_info: entry && described(entry),
    getwi,
    getWorldInfo: getwi,
    activewi,
    activateWorldInfo: activewi,
    evalTemplate,
  });
}

/** Code may look into this text. Its other macros work once it is printed. */
function withNames(text: string): string {
  return text.replace(NAME_MACRO, (_macro, braced?: string, angled?: string) =>
    String(current.story.constants[(braced ?? angled)?.toLowerCase() === 'user' ? 'userName' : 'charName']),
  );
}

/** Text from a message or a variable is never to become code, even where a template is careless. */
export function removeEval(): void {
  const refuse = function Function(): never {
    throw new ReferenceError('Function is not defined');
  };
  Object.assign(globalThis, { Function: Object.assign(refuse, { prototype: Function.prototype }) });
  for (const holder of [globalThis, Object.getPrototypeOf(Object.getPrototypeOf(globalThis)) as object])
    for (const name of ['eval', 'fetch', 'importScripts']) Reflect.deleteProperty(holder, name);
}
