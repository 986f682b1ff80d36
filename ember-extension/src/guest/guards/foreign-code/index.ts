// Keeps data from running: a handler, a script or a `javascript:` address has to be the author's.
//
// Unlike the other guards, this one protects the app and need not withstand it. Like `markup.ts`
// it works on the text, where every place that could be a handler counts as one, so it does not
// matter what state the browser's parser is in there.

import type { Translatable } from '../../../generated/protocol';
import { phrase, wording } from '../../../phrase';
import { log } from '../../console';
import { withoutFramesAndLinks } from '../markup';
import { replaceMethod, text } from '../primitives';
import { BLANKS, HANDLER_NAME, attributeValue, decodeWith, decoded, scriptAt } from './attributes';
import { isOwnAddress, isOwnHandler, isOwnPage, isOwnScript, isOwnText, maySetHandler } from './own-code';
import { isOnlyValue, unwrapped } from './only-value';
import { installWatch } from './watched';

export { addOwnText } from './own-code';

const NAME_START = `(?<![^${BLANKS}/"'])`;
const OPENINGS = new RegExp(
  `${NAME_START}(${HANDLER_NAME})[${BLANKS}]*=[${BLANKS}]*|<(/?)script(?=[${BLANKS}/>]|$)`,
  'gi',
);
const CUT_NAME = new RegExp(`${NAME_START}o(?=(?:n[a-z]*[${BLANKS}]*)?$)`, 'i');
const IS_HANDLER = new RegExp(`^${HANDLER_NAME}$`, 'i');
/** The namespaces in which attributes are handlers. */
const LIVE = /^http:\/\/www\.w3\.org\/(1999\/xhtml|2000\/svg|1998\/Math\/MathML)$/;
const MAX_WARNINGS = 20;
/** Characters of refused code that a warning shows. */
const QUOTED = 120;

const warned = new Set<string>();
/** The browser brings markup here a second time, through Trusted Types. */
let lastCleaned: string | undefined;

export function guardForeignCode(trust: (markup: string) => unknown): void {
  decodeWith(trust);
  installWatch();
  Object.defineProperty(window, '__emberOnlyValue', {
    value(code: string): string {
      const expression = unwrapped(code);
      if (isOnlyValue(expression) || isOwnText(expression)) return code;
      throw new SyntaxError(wording(refusal(code)));
    },
  });
  const isAllowed = (name: unknown, value: string): boolean => {
    const wanted = text(name).toLowerCase();
    return !IS_HANDLER.test(wanted) || maySetHandler(wanted, value) || refuse(`${wanted}="${value}"`);
  };
  replaceMethod(Element.prototype, 'setAttribute', (set, self, name: unknown, value: unknown) => {
    const written = text(value);
    if (isAllowed(name, written)) set(self, name, written);
  });
  replaceMethod(Element.prototype, 'setAttributeNS', (set, self, space: unknown, name: unknown, value: unknown) => {
    const written = text(value);
    if (isAllowed(name, written)) set(self, space, name, written);
  });
}

/** What the browser may parse of an app's markup. */
export function guarded(markup: string): string {
  if (markup === lastCleaned) return markup;
  // Frames come first because taking them out changes the text, and last because an app can bend the step between.
  const plain = withoutFramesAndLinks(markup);
  const own = text(withoutForeignCode(plain, false));
  return (lastCleaned = own === plain ? plain : withoutFramesAndLinks(own));
}

/** For markup that more may follow: what can be judged now, and the rest. */
export function guardedStart(markup: string): { ready: string; rest: string } {
  const end = endOfWhole(markup);
  const plain = withoutFramesAndLinks(markup.slice(0, end));
  const ready = withoutForeignCode(plain, true).replace(CUT_NAME, asReference);
  return { ready, rest: markup.slice(end) };
}

/** Where a tag's name, a handler or a script begins that the markup does not finish. */
function endOfWhole(markup: string): number {
  let scriptEnd = 0;
  for (const { 0: opening, 1: name, 2: slash, index } of markup.matchAll(OPENINGS)) {
    if (index < scriptEnd || slash) continue;
    if (name) {
      if (attributeValue(markup, index + opening.length) === undefined) return index;
      continue;
    }
    const script = scriptAt(markup, index);
    if (script ? !script.isClosed : !markup.includes('>', index)) return index;
    if (script) scriptEnd = script.start + script.code.length;
  }
  return /<[^\t\n\f\r <>]*$/.exec(markup)?.index ?? markup.length;
}

function withoutForeignCode(markup: string, mayContinue: boolean): string {
  if (isOwnPage(markup)) return markup;
  let [result, copied] = ['', 0];
  const replace = (index: number, length: number, replacement: string): void => {
    result += markup.slice(copied, index) + replacement;
    copied = index + length;
  };
  let ownScript = { start: 0, end: 0 };
  let isInForeignScript = false;
  for (const { 0: opening, 1: name, 2: slash, index } of markup.matchAll(OPENINGS)) {
    if (index >= ownScript.start && index < ownScript.end) continue;
    if (name) {
      const value = attributeValue(markup, index + opening.length);
      if (value !== undefined && isOwnHandler(name.toLowerCase(), decoded(value))) continue;
      replace(index, 1, asReference(name));
      const isInTag = /<[a-z][^<>]*$/i.test(markup.slice(Math.max(0, index - 300), index));
      if (isInTag) refuse(`${name}="${value ?? ''}"`);
    } else if (slash) {
      if (isInForeignScript) replace(index, opening.length, '</noembed');
      isInForeignScript = false;
    } else {
      const script = isInForeignScript ? undefined : scriptAt(markup, index);
      if (script && (script.isClosed || !mayContinue) && isOwnScript(script.tag, script.code)) {
        ownScript = { start: script.start, end: script.start + script.code.length };
        continue;
      }
      // Under any other type it would still be found by code that runs the scripts of what it has drawn.
      replace(index, opening.length, '<noembed data-ember-removed');
      if (script && !/^(__ember\.|import'ember-)/.test(script.code)) refuse(script.tag + script.code);
      isInForeignScript = true;
    }
  }
  return result + markup.slice(copied);
}

/** Its first letter as a reference reads the same in text and in a value, and as a name it is no handler's. */
function asReference(name: string): string {
  return `&#${name.charCodeAt(0)};`;
}

/** For a parsed XML document, which can spell code through entities and has not run any. */
export function removeForeignCode(root: Document | DocumentFragment): void {
  for (const element of root.querySelectorAll('*')) {
    if (!LIVE.test(element.namespaceURI ?? '')) continue;
    for (const { name, value } of [...element.attributes]) {
      if (!IS_HANDLER.test(name) || isOwnHandler(name, value)) continue;
      element.removeAttribute(name);
      refuse(`${name}="${value}"`);
    }
    if (element instanceof HTMLTemplateElement) removeForeignCode(element.content);
    if (element.localName !== 'script') continue;
    const tag = `<script${[...element.attributes].map(({ name, value }) => ` ${name}="${value}"`).join('')}>`;
    if (element.childElementCount === 0 && isOwnScript(tag, element.textContent)) continue;
    element.remove();
    refuse(tag + element.textContent);
  }
}

/** Whether the `javascript:` address in this attribute may run. */
export function mayFollow(name: string, address: string): boolean {
  return /^\s*javascript:\s*(void\s*\(?0\)?)?;?\s*$/i.test(address) || isOwnAddress(name, address) || refuse(address);
}

function refusal(code: string): Translatable {
  return phrase`This code is not in the app's source, so it counts as data and does not run: ${code.slice(0, QUOTED)}`;
}

function refuse(code: string): false {
  const start = code.slice(0, QUOTED);
  if (warned.size < MAX_WARNINGS && !warned.has(start)) {
    warned.add(start);
    log('warn', refusal(start));
  }
  return false;
}
