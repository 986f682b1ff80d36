// Gives buttons and fields the theme's look, unless the author has given them one.
//
// A weaker layer is not enough for that: our border and colour would show wherever the author has
// set only a background. So our rules leave out whatever a rule of theirs dresses.

import styles from './controls.css';

const DRESSES = /(^|;)\s*(all|appearance|background|border|color)\b/;
const STATES = /:(hover|active|focus(-visible|-within)?|disabled|enabled)\b/g;
const INLINE = ["[style*='background']", "[style*='border']", "[style*='color']"];

/** Not an element, which the author's code could take for its own. `look.css` has named the layer. */
const sheet = new CSSStyleSheet();

/** `own` holds Ember's other defaults. */
export function installControls(own: HTMLStyleElement): void {
  let designed: string | undefined;
  const update = (): void => {
    if (!document.querySelector('button, input, select, textarea')) return;
    const sheets = [...document.styleSheets].filter(({ ownerNode }) => ownerNode !== own);
    const selectors = [...INLINE, ...sheets.flatMap(dressedBy)].join();
    if (selectors !== designed)
      sheet.replaceSync(styles.replaceAll('.designed', () => `:is(${(designed = selectors)})`));
  };
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  const matters = ({ target, addedNodes }: MutationRecord): boolean =>
    designed === undefined || [target, ...addedNodes].some((node) => node.nodeName === 'STYLE');
  new MutationObserver((records) => records.some(matters) && update()).observe(document, {
    subtree: true,
    childList: true,
  });
  // Linked sheets, and any that came inside other markup.
  document.addEventListener('load', ({ target }) => target instanceof HTMLImageElement || update(), true);
}

function dressedBy(holder: CSSStyleSheet | CSSRule): string[] {
  if (holder instanceof CSSStyleRule)
    return DRESSES.test(holder.style.cssText) ? [holder.selectorText.replace(STATES, ':where(*)')] : [];
  return 'cssRules' in holder ? [...holder.cssRules].flatMap(dressedBy) : [];
}
