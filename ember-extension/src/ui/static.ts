// Shows sanitized markup in the page.

import { iconSheet, onThemeChange } from '../host/theme';
import { mendContrast } from './contrast';
import inks from './contrast.css';
import { h } from './dom';
import { followLinks } from './static-links';
import { PopUps } from './static-popups';

const sheet = new CSSStyleSheet();
sheet.replaceSync(inks);

// Reading styles takes time, so only what comes into view is looked at.
const arrivals = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    inView.delete(target);
    if (!isIntersecting) continue;
    mend(target);
    popUps.get(target)?.fit();
  }
});
/** With the theme's colour that each was mended for. */
const inView = new Map<Element, string>();
const popUps = new WeakMap<Element, PopUps>();
onThemeChange(() => inView.forEach((_, host) => mend(host)));

function mend(host: Element): void {
  const { color } = getComputedStyle(host);
  if (inView.get(host) !== color) mendContrast(host.shadowRoot as ShadowRoot, color);
  inView.set(host, color);
}

/** Two elements, because rules inside a shadow root can restyle its host but not that one's parent. */
export function staticBox(html: string): HTMLElement {
  const host = h('div');
  const content = host.attachShadow({ mode: 'open' });
  content.innerHTML = html;
  content.adoptedStyleSheets = html.includes('fa-') ? [sheet, iconSheet()] : [sheet];
  if (/absolute|fixed/i.test(html)) popUps.set(host, new PopUps(content));
  followLinks(content, () => popUps.get(host)?.fit());
  arrivals.observe(host);
  return h('div', { class: 'static' }, host);
}
