// Tells a button that offers a choice from one that its markup or styles give another job.

/** Attributes by which an author says that a button sends something. */
const DECLARED_CHOICE = '[data-title], [data-submit], [data-inject-content]';
const JOB_IN_MARKUP = [
  '[type=reset i], [formmethod=dialog i], form[method=dialog i] :not([type=button i])',
  '[popovertarget], [commandfor], [interestfor]',
  '[aria-controls], [aria-expanded], [aria-pressed], [aria-selected], [aria-haspopup]:not([aria-haspopup=false i])',
  '[role=tab i], [role=switch i], [role=checkbox i], [role=radio i], [role=tablist i] *',
  'a[href] *, summary *, label[for] *',
].join();

/** Stand for `:focus` and `:focus-within`, so that a selector can be tried without moving the focus. */
const FOCUSED = 'data-ember-focus';
const AROUND_FOCUSED = 'data-ember-focus-within';
const FOCUS_STATE = /(?<!\\):focus(-within|-visible)?(?![\w-])/gi;
const HOVER_STATE = /(?<!\\):hover(?![\w-])/gi;
const PSEUDO_ELEMENT = /(?<!\\)::[\w-]+/g;

const SHOWS = /^(display|visibility|content-visibility|z-index|clip-path)$/;
const UNFOLDS = /^((max-)?(height|block-size)|grid-template-rows)$/;
const MOVES =
  /^(transform|translate|rotate|scale|top|right|bottom|left|order|(max-)?width|margin-(top|left)|animation-name|content)$/;

interface FocusRule {
  selector: string;
  style: CSSStyleDeclaration;
}

export function isChoice(button: HTMLElement): boolean {
  if (button.matches(DECLARED_CHOICE)) return !button.matches('[type=reset i]');
  if (button.matches(JOB_IN_MARKUP)) return false;
  const rules = [...document.styleSheets].flatMap((sheet) => (sheet.href === null ? focusRules(sheet.cssRules) : []));
  if (switchesContent(button, rules)) return false;
  // The first of a row of tabs needs no rule: its panel shows while no other tab has the focus.
  const next = button.nextElementSibling;
  const startsRow = next !== null && isTwin(button, next) && !isTwin(button, button.previousElementSibling);
  return !(startsRow && switchesContent(next, rules));
}

function isTwin(button: Element, other: Element | null): boolean {
  if (other?.localName !== button.localName) return false;
  const [first] = button.classList;
  return first === undefined
    ? other.classList.length === 0 && button.parentElement?.querySelector(':scope > :not(button)') === null
    : other.classList.contains(first);
}

function focusRules(rules: CSSRuleList, parentSelector = ''): FocusRule[] {
  return [...rules].flatMap((rule) => {
    const selector =
      rule instanceof CSSStyleRule
        ? rule.selectorText.replaceAll('&', () => `:is(${parentSelector || ':root'})`)
        : parentSelector;
    const own =
      'style' in rule && selector.search(FOCUS_STATE) >= 0
        ? [{ selector, style: rule.style as CSSStyleDeclaration }]
        : [];
    return 'cssRules' in rule ? [...own, ...focusRules(rule.cssRules as CSSRuleList, selector)] : own;
  });
}

/** Whether the focus on `button` shows or hides something to read, and does more than decorate. */
function switchesContent(button: Element, rules: FocusRule[]): boolean {
  return rules.some(({ selector, style }) => {
    const sets = (names: RegExp): boolean => [...style].some((name) => names.test(name));
    const shows = sets(SHOWS) || style.opacity === '0' || style.opacity === '1';
    const unfolds = sets(UNFOLDS);
    if (!shows && !unfolds && !sets(MOVES)) return false;

    const withFocus = selector.replace(
      FOCUS_STATE,
      (_, kind?: string) => `[${kind?.toLowerCase() === '-within' ? AROUND_FOCUSED : FOCUSED}]`,
    );
    const withHover = selector.replace(HOVER_STATE, `[${AROUND_FOCUSED}]`).replace(FOCUS_STATE, ':not(*)');
    const onHover = changedBy(button, withHover);
    return changedBy(button, withFocus).some((element) => {
      // What holds the button may only be kept open by it, like a menu by its items.
      if (element.contains(button))
        return (unfolds || /rotate[XY]/i.test(style.transform)) && element.querySelectorAll('button').length <= 1;
      if (!hasContent(element) || element.matches('button, input')) return false;
      // What also shows inside the button on hover is its tooltip.
      if (button.contains(element)) return (shows || unfolds) && !onHover.includes(element);
      return true;
    });
  });
}

function hasContent(element: Element): boolean {
  return /[\p{L}\p{N}]/u.test(element.textContent) || element.matches('img, video, :has(img, video)');
}

/** The elements that start or cease to match `selector` when `button` is marked as focused. */
function changedBy(button: Element, selector: string): Element[] {
  // `:is` forgives what is left of a selector for a bare pseudo-element.
  const matching = (): Set<Element> =>
    new Set(document.querySelectorAll(`:is(${selector.replace(PSEUDO_ELEMENT, '')})`));
  const mark = (on: boolean): void => {
    button.toggleAttribute(FOCUSED, on);
    for (let around: Element | null = button; around; around = around.parentElement)
      around.toggleAttribute(AROUND_FOCUSED, on);
  };
  const before = matching();
  mark(true);
  const after = matching();
  mark(false);
  return [...before, ...after].filter((element) => before.has(element) !== after.has(element));
}
