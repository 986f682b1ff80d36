// Pictures in CSS.
//
// A stylesheet may name a hundred pictures and show one. The browser knows which: it tries to
// load that one, and reports that the frame's policy blocked it. That report is our cue to fetch
// the picture and put its blob address wherever CSS names it, however the rule got there.
//
// A path on SillyTavern's server leads nowhere from a frame, so the browser would not even try.
// It is first made a whole address.

import { avatarAt } from '../avatars';
import { onHost, remote, withoutFragment } from './address';
import { reportFailedMedia } from './fetch';
import { isDirect, localCopy, readyCopy } from './files';
import { real } from './sources';

const STRING = String.raw`"((?:[^"\\\n]|\\[^])*)"|'((?:[^'\\\n]|\\[^])*)'`;
const URL_TOKEN = String.raw`url\(\s*(?:${STRING}|((?:[^\s"'()\\]|\\[^])*))\s*\)`;
/** Strings are matched too, so that nothing inside one is taken for an address. */
const TOKENS = new RegExp(String.raw`${URL_TOKEN}|${STRING}|/\*[^]*?(?:\*/|$)|image-set\(|@import|[;{}]`, 'gi');
/** These may hold a `var()`, in which case their longhands read as empty. */
const SHORTHANDS = ['background', 'mask', 'border-image', 'list-style'];

export const STYLED_WITH_ADDRESS = '[style*="//"],[style*="url(" i]';

const mayNameFile = (css: string): boolean => /\/\/|url\(/i.test(css);

/** Replaces the addresses in CSS text for which `change` gives another. */
export function mapAddresses(css: string, change: (address: string) => string | undefined): string {
  let stringsAreAddresses = false;
  return css.replace(TOKENS, (token, ...groups: (string | undefined)[]) => {
    const [inUrl, inString] = [groups[0] ?? groups[1] ?? groups[2], groups[3] ?? groups[4]];
    if (inUrl === undefined && inString === undefined && !token.startsWith('/')) stringsAreAddresses = token.length > 1;
    const address = inUrl ?? (stringsAreAddresses ? inString : undefined);
    const changed = address === undefined ? undefined : change(unescapeCss(address));
    return changed === undefined ? token : `url("${changed.replace(/["\\]/g, '\\$&')}")`;
  });
}

function unescapeCss(text: string): string {
  return text.replace(/\\(?:([\da-f]{1,6})\s?|([^]))/gi, (_, hex: string | undefined, plain: string) => {
    return hex ? String.fromCodePoint(Math.min(parseInt(hex, 16), 0x10ffff)) : plain;
  });
}

/** Every rule of a sheet, nested ones too. */
export function* rulesOf(parent: { cssRules: CSSRuleList }): Generator<CSSRule> {
  for (const rule of parent.cssRules) {
    yield rule;
    if ('cssRules' in rule) yield* rulesOf(rule as CSSGroupingRule);
  }
}

/** Calls `change` with the addresses in all the CSS under `root`. */
function mapStyles(root: Document | ShadowRoot, change: (address: string) => string | undefined): void {
  // The text first: rules read back from the browser lose parts of a shorthand that holds a `var()`.
  for (const element of root.querySelectorAll('style')) {
    const css = mapAddresses(element.textContent, change);
    if (css !== element.textContent) element.textContent = css;
  }
  for (const element of root.querySelectorAll(STYLED_WITH_ADDRESS)) mapInlineStyle(element, change);
  for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) {
    if (sheet.href !== null) continue;
    for (const rule of rulesOf(sheet)) {
      const { style } = rule as Partial<CSSStyleRule>;
      if (!style || !mayNameFile(style.cssText)) continue;
      for (const name of [...style, ...SHORTHANDS]) {
        const value = style.getPropertyValue(name);
        const changed = mapAddresses(value, change);
        if (changed !== value) style.setProperty(name, changed, style.getPropertyPriority(name));
      }
    }
  }
}

function mapInlineStyle(element: Element, change: (address: string) => string | undefined): void {
  const css = real.get(element, 'style');
  if (!css || !mayNameFile(css)) return;
  const changed = mapAddresses(css, change);
  if (changed !== css) real.set(element, 'style', changed);
}

function arrived(address: string): string | undefined {
  const avatar = avatarAt(address);
  if (avatar) return avatar.address;
  const url = remote(address);
  const whole = url ? undefined : onHost(address);
  const copy = readyCopy(url ?? whole ?? '') ?? whole;
  return copy === address ? undefined : copy;
}

/** CSS text with the files that are here, and with whole addresses for paths on SillyTavern's server. */
export const withArrivals = (css: string): string =>
  /url\(|image-set\(/i.test(css) ? mapAddresses(css, arrived) : css;

/** Swaps in pictures that are already here, before the browser can paint the element without them. */
export function updateInlineStyle(element: Element): void {
  mapInlineStyle(element, arrived);
}

const blocked = new Set<string>();
const failed = new Set<string>();

/** The browser wanted `url` as a picture. `roots` gives the trees whose CSS may have asked for it. */
export function pictureBlocked(url: string, roots: () => (Document | ShadowRoot)[]): void {
  if (blocked.size === 0) setTimeout(() => fetchBlocked(roots));
  blocked.add(withoutFragment(url));
}

function fetchBlocked(roots: () => (Document | ShadowRoot)[]): void {
  const wanted = new Set<string>();
  for (const root of roots()) {
    mapStyles(root, (address) => {
      const url = withoutFragment(remote(address) ?? '');
      // `//host/path` is read as HTTPS, whichever scheme the browser gave it.
      const asked = blocked.has(url) || (address.startsWith('//') && blocked.has(url.replace('https', 'http')));
      if (asked && !failed.has(url)) wanted.add(url);
      return undefined;
    });
  }
  blocked.clear();
  for (const url of wanted) {
    void localCopy(url).then((address) => {
      // The policy lets a direct address through, so it was blocked where it led.
      if (isDirect(url)) reportFailedMedia(url);
      if (address && !isDirect(url)) showArrivals(roots);
      else failed.add(url);
    });
  }
}

let showing = false;

/** Puts the files that are here into all the CSS that names them. */
export function showArrivals(roots: () => (Document | ShadowRoot)[]): void {
  if (showing) return;
  showing = true;
  setTimeout(() => {
    showing = false;
    for (const root of roots()) mapStyles(root, arrived);
  }, 16);
}
