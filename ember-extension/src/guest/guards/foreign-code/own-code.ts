// The code that this app's author wrote, by the places where it may stand.
//
// Nothing is worked out until the app first makes code from text.

import { boot } from '../../channel';
import { withoutFramesAndLinks } from '../markup';
import { HANDLER_NAME, attributeValue, decoded, scriptAt } from './attributes';
import { VALUE, compile, fits, type Judge, type Pattern } from './patterns';
import { wasWatched, watch } from './watched';

const SCHEME = /^\s*javascript:/i;
const OPENINGS = new RegExp(`(?<![\\w[-])(${HANDLER_NAME}|href)\\s*=\\s*|<script(?=[\\s>])`, 'gi');
/** `' + value + '`, in code that is itself text. */
const SUMS = /(['"])\s*\+[^'"]{1,200}\+\s*\1/g;
/** A script's text is not searched any further, and in SVG it is read as markup. */
const MARKUP = new RegExp(`<[!/?a-z]|&[#a-z]|(?<![a-z])${HANDLER_NAME}\\s*=`, 'i');
/** An address is decoded once more before it runs. */
const ENCODED_SIGN = /%(?!20)(?:[0-7]|$)/;

/** By attribute, or under `script`. */
const patterns = new Map<string, Pattern[]>();
const known = new Set<string>();
const scriptTags = new Set<string>();
const unread = [...boot.page.ownCode.texts];
const attributes = new Set(boot.page.ownCode.attributes);
let statements: Pattern[] | undefined;
let pages: Set<string> | undefined;

/** For a page that the app has fetched. */
export function addOwnText(text: string): void {
  unread.push(text);
}

/** Whether this is an outside page that Ember has built. */
export function isOwnPage(markup: string): boolean {
  pages ??= new Set(boot.page.loadables.filter((it) => it.isPage).map((it) => withoutFramesAndLinks(it.text)));
  return pages.has(markup);
}

export function isOwnHandler(name: string, code: string): boolean {
  const isKnown = code.trim() === '' || attributes.has(`${name}=${code}`) || wasWatched(`${name}=`, code);
  return isKnown || fitsAny(code, patternsOf(name), judge());
}

/** For `setAttribute`, which may also get a string of the author's. The handler may then be parsed again. */
export function maySetHandler(name: string, code: string): boolean {
  const isOwn = isOwnHandler(name, code) || fitsAny(code, ownStatements(), judge());
  if (isOwn) watch(`${name}=`, code);
  return isOwn;
}

/** Whether it is one of the author's strings, such as a formula, perhaps in brackets. */
export function isOwnText(code: string): boolean {
  return [code, code.replace(/^\(([^]*)\)$/, '$1')].some((it) => boot.page.ownCode.texts.includes(it));
}

export function isOwnAddress(name: string, address: string): boolean {
  return (
    attributes.has(`${name}=${address}`) ||
    fitsAny(address.replace(SCHEME, ''), patternsOf('href'), judge(ENCODED_SIGN))
  );
}

export function isOwnScript(tag: string, code: string): boolean {
  const own = patternsOf('script');
  // The frame's policy decides about the web, and no data knows the address of one of the app's blobs.
  const addresses = tag.match(/(?:src|href)\s*=\s*["']?(?!https?:|\/\/|blob:)[^\s"']/i);
  if (addresses && !scriptTags.has(tag)) return false;
  return code.trim() === '' || isJsonBlock(tag, code) || fitsAny(code, own, judge(MARKUP));
}

/** It does nothing even if the app makes a script of it. */
function isJsonBlock(tag: string, code: string): boolean {
  if (!/^<script(?:(?!type)[^])*\stype=["']?application\/(?:ld\+)?json["'\s>]/i.test(tag)) return false;
  try {
    JSON.parse(code);
    return !MARKUP.test(code);
  } catch {
    return false;
  }
}

function fitsAny(code: string, all: Pattern[], judge: Judge): boolean {
  return all.some((pattern) => fits(code, pattern, judge));
}

function judge(forbidden?: RegExp): Judge {
  return {
    allows: (value, key) => (!key || wasWatched(key, value)) && !forbidden?.test(value),
    statements: ownStatements,
  };
}

function ownStatements(): Pattern[] {
  const compiled = (text: string): Pattern => compile(withoutFramesAndLinks(text), false);
  return (statements ??= boot.page.ownCode.texts.map(compiled).filter(({ isClosed }) => isClosed));
}

function patternsOf(name: string): Pattern[] {
  for (const text of unread.splice(0)) {
    // Markup is judged as the browser will get it.
    const markup = withoutFramesAndLinks(text);
    read(markup);
    const unquoted = markup.replace(SUMS, VALUE).replace(/\\(['"/])/g, '$1');
    if (unquoted !== markup) read(unquoted);
  }
  return patterns.get(name) ?? [];
}

function read(text: string): void {
  if (SCHEME.test(text)) add('href', text.replace(SCHEME, ''));
  for (const { 0: opening, 1: written, index } of text.matchAll(OPENINGS)) {
    const name = written?.toLowerCase();
    if (name === undefined) {
      const script = scriptAt(text, index);
      if (script) scriptTags.add(script.tag);
      if (script) add('script', script.code);
      continue;
    }
    // The author's string may end with the value.
    const value = attributeValue(`${text} `, index + opening.length);
    const code = decoded(value ?? '');
    if (name !== 'href') add(name, code);
    else if (SCHEME.test(code)) add(name, code.replace(SCHEME, ''));
  }
}

function add(name: string, code: string): void {
  if (known.has(`${name}=${code}`)) return;
  known.add(`${name}=${code}`);
  const list = patterns.get(name) ?? [];
  // A script runs without a click, so only the values that the app reports may differ in one.
  list.push(compile(code, name !== 'script'));
  patterns.set(name, list);
}
