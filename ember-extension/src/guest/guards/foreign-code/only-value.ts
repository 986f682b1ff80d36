// Tells code that only gives a value, such as loose JSON or a sum, from code that does something.

const WRAPPING = /^[\s;]*(?:(['"])use strict\1[\s;]*)?(?:return\b)?|;\s*$/g;
const TOKEN = new RegExp(
  [
    /\s+/,
    /(?<prose>\/\/.*|\/\*[^]*?\*\/)/,
    /(?<string>'(?:[^'\\\n\r]|\\[^])*'|"(?:[^"\\\n\r]|\\[^])*")/,
    /(?<opener>[([{]|(?:Math\.[a-z\d]+|parseInt|parseFloat|Number)\()/,
    /(?<literal>(?:\d*\.?\d+(?:e[-+]?\d+)?|true|false|null|undefined)(?![\p{L}\d_$.]))/u,
    /(?<name>[\p{L}_$][\p{L}\d_$.]*)(?<colon>\s*:)?/u,
    /(?<closer>[)\]}])/,
    /[=!]==?|[<>]=?(?![<>=])|&&|\|\||\+(?!\+)|-(?!-)|[*/%!?:,]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'uy',
);

/** Without the `return` that the app has put before it. */
export function unwrapped(code: string): string {
  return code.replace(WRAPPING, '').trim();
}

export function isOnlyValue(code: string): boolean {
  const has = { prose: false, slash: false, name: false, object: false };
  let [previous, isAfterValue] = ['', false];
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < code.length;) {
    const match = TOKEN.exec(code);
    if (!match) return false;
    const [token] = match;
    const { prose, string, opener, literal, name, colon, closer } = match.groups ?? {};
    has.prose ||= Boolean(prose ?? string);
    if (prose ?? token.trim() === '') continue;
    // That would be a call, a member, or a keyword with its operand.
    if (isAfterValue && (string ?? opener ?? literal ?? name)) return false;
    has.slash ||= token === '/';
    has.object ||= token === '{';
    has.name ||= Boolean(name) && !(colon && (previous === '{' || previous === ','));
    [previous, isAfterValue] = [token, Boolean(string ?? literal ?? name ?? closer) && !colon];
  }
  // A regular expression could hide code in what reads as a string, and an object could make a named function its `toString`.
  return !(has.slash && has.prose) && !(has.name && has.object);
}
