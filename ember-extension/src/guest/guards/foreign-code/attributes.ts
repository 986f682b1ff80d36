// Reads an attribute's value or a script as the browser would, if one began at some place in a text.

import { getterOf, uncurry } from '../primitives';

export const HANDLER_NAME = 'on[a-z]{3,}';
/** HTML's blanks. `\s` has more. */
export const BLANKS = '\\t\\n\\f\\r ';

/** Without a limit, many attributes that run into each other would cost the square of their number. */
const UNQUOTED = new RegExp(`[^${BLANKS}>]{0,2000}(?=[${BLANKS}>])`, 'y');
/** Only a tag about whose end no two parsers can differ. */
const SCRIPT_TAG = new RegExp(
  `<script(?:[${BLANKS}]+[^${BLANKS}"'<>/=]+(?:[${BLANKS}]*=[${BLANKS}]*(?:"[^"<>]*"|'[^'<>]*'|[^${BLANKS}"'<>]+))?)*[${BLANKS}]*>`,
  'iy',
);
const SCRIPT_END = new RegExp(`</script(?=[${BLANKS}/>])`, 'gi');

const holder = document.createElement('template');
const contentOf = getterOf(HTMLTemplateElement.prototype, 'content');
const parse = uncurry(
  Object.getOwnPropertyDescriptor(Element.prototype, 'innerHTML')?.set as (this: Element, markup: unknown) => void,
);
let trust: (markup: string) => unknown;

/** Takes the way to pass markup to the browser unguarded. */
export function decodeWith(trusted: typeof trust): void {
  trust = trusted;
}

/** As it is written. Nothing if the text ends inside it. */
export function attributeValue(text: string, start: number): string | undefined {
  const quote = text[start];
  if (quote === '"' || quote === "'") {
    const end = text.indexOf(quote, start + 1);
    return end < 0 ? undefined : text.slice(start + 1, end);
  }
  UNQUOTED.lastIndex = start;
  return UNQUOTED.exec(text)?.[0];
}

/** An attribute's value without its character references. */
export function decoded(value: string): string {
  if (!/[&\r\0]/.test(value)) return value;
  // This goes past the guards, so it is put together by nothing that an app could replace.
  let quoted = '';
  const whole = `${value}`;
  for (let at = 0; at < whole.length; at++) quoted += whole[at] === '"' ? '&quot;' : whole[at];
  parse(holder, trust(`<i title="${quoted}">`));
  return contentOf(holder).firstElementChild?.getAttribute('title') ?? '';
}

interface Script {
  tag: string;
  code: string;
  /** Where its code starts. */
  start: number;
  isClosed: boolean;
}

export function scriptAt(text: string, index: number): Script | undefined {
  SCRIPT_TAG.lastIndex = index;
  const tag = SCRIPT_TAG.exec(text)?.[0];
  if (tag === undefined) return undefined;
  const start = index + tag.length;
  SCRIPT_END.lastIndex = start;
  const end = SCRIPT_END.exec(text)?.index;
  return { tag, code: text.slice(start, end), start, isClosed: end !== undefined };
}
