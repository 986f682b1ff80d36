// The shadow root of a block's element.
//
// A message's own styles cannot reach into it to restyle a request for permission, and other
// extensions do not take a failed app's source in it for a page to run.

import barStyles from './block-bar.css';
import styles from './block-element.css';
import { h } from './dom';
import floatStyles from './floats.css';
import sourceStyles from './source.css';

const sheet = new CSSStyleSheet();
sheet.replaceSync(styles + barStyles + floatStyles + sourceStyles);

export function blockRoot(element: Element): ShadowRoot {
  const root = element.shadowRoot ?? element.attachShadow({ mode: 'open' });
  if (root.adoptedStyleSheets.length === 0) root.adoptedStyleSheets = [sheet];
  return root;
}

/** The host may use the element again for something else, and a shadow root cannot be taken off. */
export function releaseBlockRoot({ shadowRoot: root }: Element): void {
  if (!root) return;
  root.adoptedStyleSheets = [];
  root.replaceChildren(h('slot'));
}
