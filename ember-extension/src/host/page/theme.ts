// Reads the look of the host's theme, for apps to follow.

import type { Font, Theme } from '../../frames/envelope';

const STAGE_SHARE = 0.72;
const STAGE_MAX_PX = 640;

export function themeAt(element: Element, fullScreen: boolean): Theme {
  const style = getComputedStyle(element);
  const colour = (name: string): string => style.getPropertyValue(`--SmartTheme${name}Color`);
  return {
    color: style.color,
    accent: colour('Quote'),
    emphasis: colour('Em'),
    border: colour('Border'),
    ground: `rgb(from ${colour('BlurTint')} r g b / 1)`,
    fontFamily: style.fontFamily,
    fontSize: style.fontSize,
    stage: fullScreen ? innerHeight - 48 : Math.round(Math.min(innerHeight * STAGE_SHARE, STAGE_MAX_PX)),
  };
}

/** The host sets a theme's colours on the root element, and its custom CSS in the head. */
export function onThemeChange(listener: () => void): void {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ['style'] });
  observer.observe(document.head, { childList: true, subtree: true });
}

const fonts = new Map<string, Promise<Font[]>>();

/** The regular and bold files of the theme's font, where SillyTavern serves it. A frame cannot fetch them. */
export function fontsOf({ fontFamily }: Theme): Promise<Font[]> {
  const family = unquoted(fontFamily.split(',')[0] ?? '');
  if (!fonts.has(family))
    fonts.set(
      family,
      loadFamily(family).catch(() => []),
    );
  return fonts.get(family) as Promise<Font[]>;
}

async function loadFamily(family: string): Promise<Font[]> {
  const addresses = new Map<string, URL>();
  for (const { style, parentStyleSheet } of [...document.styleSheets].flatMap(fontFaces)) {
    const weight = { normal: '400', 400: '400', bold: '700', 700: '700' }[style.fontWeight || 'normal'];
    const source = /url\("?([^")]+)/.exec(style.getPropertyValue('src'))?.[1];
    if (!weight || !source || unquoted(style.fontFamily) !== family || style.fontStyle === 'italic') continue;
    const address = new URL(source, parentStyleSheet?.href ?? location.href);
    if (address.origin === location.origin) addresses.set(weight, address);
  }
  return Promise.all(
    [...addresses].map(async ([weight, address]) => ({ family, weight, file: await (await fetch(address)).blob() })),
  );
}

function fontFaces(sheet: CSSStyleSheet | null): CSSFontFaceRule[] {
  try {
    return [...(sheet?.cssRules ?? [])].flatMap((rule) => {
      if (rule instanceof CSSImportRule) return fontFaces(rule.styleSheet);
      return rule instanceof CSSFontFaceRule ? [rule] : [];
    });
  } catch {
    // A sheet from another site, or one that failed to load, cannot be read.
    return [];
  }
}

function unquoted(name: string): string {
  return name.trim().replaceAll('"', '');
}

let icons: CSSStyleSheet | undefined;

/** The host's Font Awesome classes, which do not reach into a shadow root. In a layer, so that an author's rules win. */
export function iconSheet(): CSSStyleSheet {
  if (icons) return icons;
  const sheets = [...document.styleSheets].filter(({ href }) =>
    /\/css\/(fontawesome|solid|brands)\.min\.css$/.test(href ?? ''),
  );
  const rules = sheets.flatMap(({ cssRules }) => [...cssRules]).filter((rule) => !(rule instanceof CSSFontFaceRule));
  icons = new CSSStyleSheet();
  icons.replaceSync(`@layer icons{${rules.map(({ cssText }) => cssText).join('')}}`);
  return icons;
}
