// Tells whether code is an author's own, with nothing but data in the gaps that the author left.
//
// A gap is judged by where it stands in the author's code, never by the code that came out. So a
// value that ends its string, and goes on as code, does not fit.

/** Stands for a value in the texts of `OwnCode`. */
export const VALUE = '\ua66e';
const VALUES = /\ua66e(?:([0-9a-f]{8})\ua66f)?/g;
/** What templates and `replace` fill in: `${a}`, `{{a}}`, `<%= a %>`, `{a}`, `$1`, `%s`, `%A%` and `__A__`. */
const PLACEHOLDERS =
  /\$\{[^{}\ua66e]*\}|\{\{[^{}\ua66e]*\}\}|<%[=-][^%\ua66e]*%>|\{[\w.]+\}|\$(?:\d\d?|&|<\w+>)|%[A-Z_]+%|%[sd]\b|__[A-Z][A-Z_]*__/;
const VALUES_AND_PLACEHOLDERS = new RegExp(`${VALUES.source}|${PLACEHOLDERS.source}`, 'g');

/** Comments, strings, regular expressions, and the values outside them. */
const TOKENS =
  /\/\/.*|<!--.*|\/\*[^]*?(?:\*\/|$)|(['"`])(?:\\[^]|(?!\1)[^\\])*(\1)?|\/(?<=(?:^|[(,=:[!&|?{};>]|return)\s*\/)(?:\\.|\[(?:\\.|[^\]\n])*\]|[^/\n])*\/?|\ua66e/g;

const INSIDE = {
  // No line may end in one, since an empty gap between two slashes makes a comment of the rest.
  "'": /^(?:(?!['\\]).|\\.)*$/,
  '"': /^(?:(?!["\\]).|\\.)*$/,
  // Nor may it make a substitution with what stands beside it.
  '`': /^(?!\{)(?:[^`\\$]|\$(?=[^{])|\\[^])*$/,
};
const SCALARS =
  /(['"])(?:(?!\1|\\).|\\.)*(\1)?|(?<![\p{L}\d_$])[\p{L}_$][\p{L}\d_$]*(?=\s*:)|-?(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?|Infinity)|true|false|null|undefined|NaN/gu;
const WORD = /^[\p{L}\d_$]*$/u;
const NAME = /^[\p{L}\d_$.]+$/u;
/** Of the author's strings, one such as `parseInt(this.value)` can only be meant for a handler. */
const ABOUT_EVENT = /\b(?:this|event)\./;

/** Code may be built from code that is built from code. */
const MAX_DEPTH = 2;
/** How often each character may be looked at, which only a contrived value comes near. */
const EFFORT = 500;

type Quote = keyof typeof INSIDE;
/** A `word` is part of a name, or stands where nothing more is safe. */
type Place = Quote | 'word' | 'value' | 'statement';

interface Gap {
  place: Place;
  /** The key under which the app reports each value that it puts here. */
  key: string | undefined;
  /** A placeholder may also be code that only looks like one. */
  written: string;
  /** The code up to the next gap. */
  after: string;
}

export interface Pattern {
  start: string;
  gaps: Gap[];
  /** It does not end inside a string, so it can stand in another's gap. */
  isClosed: boolean;
}

/** What the patterns alone do not know. */
export interface Judge {
  /** Whether a gap may have this value, wherever it stands. */
  allows(value: string, key: string | undefined): boolean;
  /** The author's strings that are code by themselves. */
  statements(): Pattern[];
}

export function compile(code: string, hasPlaceholders: boolean): Pattern {
  const marks = hasPlaceholders ? VALUES_AND_PLACEHOLDERS : VALUES;
  const found = [...code.matchAll(marks)];
  const plain = code.replace(marks, VALUE);
  const [start = '', ...pieces] = plain.split(VALUE);
  const { places, isClosed } = placesIn(plain);
  const gaps = found.map(([written, key], at) => ({
    place: places[at] ?? 'word',
    key,
    written,
    after: pieces[at] ?? '',
  }));
  return { start, gaps, isClosed };
}

/** It ends early where it cannot follow the code. */
function placesIn(code: string): { places: Place[]; isClosed: boolean } {
  const places: Place[] = [];
  for (const { 0: token, 1: quote, 2: closer, index } of code.matchAll(TOKENS)) {
    if (token === VALUE) {
      places.push(placeInCode(code.slice(Math.max(0, index - 80), index), code.slice(index + 1, index + 80)));
      continue;
    }
    const hasCodeInside = quote === '`' && token.replace(/\$\{[^{}\ua66e]*\}/g, '').includes('${');
    if (hasCodeInside || (quote && !closer)) return { places, isClosed: false };
    for (const before of token.split(VALUE).slice(0, -1)) {
      // With nothing in the gap, this backslash would take the quote after it.
      if (before.replaceAll('\\\\', '').endsWith('\\')) return { places, isClosed: false };
      places.push((quote as Quote | undefined) ?? 'word');
    }
  }
  return { places, isClosed: true };
}

function placeInCode(before: string, after: string): Place {
  const lead = before.replace(/\ua66e+$/, '');
  if (/[\p{L}\d_$]$/u.test(lead)) return 'word';
  // Any member may be read or set, but only one of the author's is called.
  if (lead.endsWith('.') && /^\s*[^\s(`\ua66e]/.test(after)) return 'word';
  const starts = /(?:^|[;{})]|=>|else)[\s\ua66e]*$/.test(lead);
  return starts && !/^\s*[(.[=`]/.test(after) ? 'statement' : 'value';
}

export function fits(code: string, pattern: Pattern, judge: Judge): boolean {
  let effort = EFFORT * (code.length + 1);

  const matches = (text: string, { start, gaps }: Pattern, depth: number): boolean => {
    const matchesFrom = (index: number, at: number): boolean => {
      const gap = gaps[index];
      if (!gap) return at === text.length;
      let end = index === gaps.length - 1 ? text.length - gap.after.length : at;
      for (; end >= at && end <= text.length && effort > 0; end++) {
        end = text.indexOf(gap.after, end);
        if (end < 0) return false;
        effort -= end - at + 1;
        if (admits(gap, text.slice(at, end), depth) && matchesFrom(index + 1, end + gap.after.length)) return true;
      }
      return false;
    };
    return text.startsWith(start) && text.endsWith(gaps.at(-1)?.after ?? '') && matchesFrom(0, start.length);
  };

  const admits = ({ place, key, written }: Gap, value: string, depth: number): boolean => {
    if (value === written && !written.startsWith(VALUE)) return true;
    if (!judge.allows(value, key)) return false;
    if (place === 'word') return WORD.test(value);
    if (place !== 'value' && place !== 'statement') return INSIDE[place].test(value);
    if (isData(value)) return true;
    if (depth === MAX_DEPTH || (place === 'value' && !NAME.test(value) && !ABOUT_EVENT.test(value))) return false;
    // A name that is put together has a digit or a `_` in it, unlike the browser's own and Ember's.
    const mayBeBuilt = place === 'statement' || /[\d_]/.test(value);
    const own = judge.statements().filter(({ gaps }) => mayBeBuilt || gaps.length === 0);
    // Whole strings and those with a fixed start cost little, so they come before the effort is spent.
    const tried = (hasStart: boolean): boolean =>
      own.some((it) => (it.start !== '') === hasStart && matches(value, it, depth + 1));
    return tried(true) || tried(false);
  };

  return matches(code, pattern, 0);
}

/** Literals, with lists and objects of them. It names nothing, and reads no member. */
function isData(code: string): boolean {
  const shape = code.replace(SCALARS, (_, quote?: string, closer?: string) => (quote === closer ? '0' : 'unclosed'));
  // That is how a macro's value is spelled.
  const plain = shape.replaceAll('JSON.parse(0)', '0');
  return /^[\s0,:[\]{}]*$/.test(plain) && !/[0\]}]\s*\[/.test(plain);
}
