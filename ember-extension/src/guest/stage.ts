// Makes the CSS units that depend on the frame's height refer to a fixed stage instead.

const UNIT = /(?<![\w.-])([+-]?\d*\.?\d+)[dsl]?v(h|min|max)\b/gi;

const pinnedRules = new WeakSet<CSSRule>();

/** Keyframes are left alone: what falls `100vh` should cross the frame as it is. */
export function pinViewportUnits(): void {
  const visit = (rules: CSSRuleList): void => {
    for (const rule of rules) {
      if (pinnedRules.has(rule)) continue;
      pinnedRules.add(rule);
      if (rule instanceof CSSStyleRule) pin(rule.style);
      if ('cssRules' in rule) visit(rule.cssRules as CSSRuleList);
    }
  };
  for (const sheet of document.styleSheets) if (sheet.href === null) visit(sheet.cssRules);
  for (const element of document.querySelectorAll<HTMLElement>('[style*="vh" i], [style*="vm" i]')) pin(element.style);
}

function pin(style: CSSStyleDeclaration): void {
  for (const name of [...style]) {
    const value = style.getPropertyValue(name);
    // Text and addresses have no units.
    if (/["']|url\(/i.test(value)) continue;
    const pinned = value.replace(UNIT, (_, amount: string, unit: string) => {
      const whole = unit.length === 1 ? 'var(--ember-stage)' : `${unit}(100vw, var(--ember-stage))`;
      return `calc(${amount} * ${whole} / 100)`;
    });
    if (pinned !== value) style.setProperty(name, pinned, style.getPropertyPriority(name));
  }
}
