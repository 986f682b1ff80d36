// Shows sanitized markup in the page.

import { iconSheet, onThemeChange } from '../host/page/theme';
import { morphdom } from '../host/api/widgets';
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
const shown = new WeakMap<Element, string>();
const popUps = new WeakMap<Element, PopUps>();
onThemeChange(() => inView.forEach((_, host) => mend(host)));

function mend(host: Element): void {
  const { color } = getComputedStyle(host);
  if (inView.get(host) !== color) mendContrast(host.shadowRoot as ShadowRoot, color);
  inView.set(host, color);
}

/** Markup that has only grown is changed in place, so that its pictures and animations go on. */
export function showStatic(root: ShadowRoot, html: string): void {
  const known = root.querySelector('.static > div');
  if (known && shown.get(known) === html) return;
  const host = known ?? staticHost(root);
  const content = host.shadowRoot as ShadowRoot;
  shown.set(host, html);
  if (known) {
    const { ownerDocument: inert } = h('template').content;
    morphdom(content, Object.assign(inert.createElement('div'), { innerHTML: html }), { childrenOnly: true });
  } else content.innerHTML = html;
  content.adoptedStyleSheets = html.includes('fa-') ? [sheet, iconSheet()] : [sheet];
  if (!popUps.has(host) && /absolute|fixed/i.test(html)) popUps.set(host, new PopUps(content));
  arrivals.unobserve(host);
  arrivals.observe(host);
}

/** Two elements, because rules inside a shadow root can restyle its host but not that one's parent. */
function staticHost(root: ShadowRoot): HTMLElement {
  const host = h('div');
  followLinks(host.attachShadow({ mode: 'open' }), () => popUps.get(host)?.fit());
  root.replaceChildren(h('div', { class: 'static' }, host));
  return host;
}
