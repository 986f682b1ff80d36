// Source with line numbers, and one line marked.

import { t } from '../host/api/widgets';
import { h } from './dom';

/** A few text nodes however long the source is, since a card can have tens of thousands of lines. */
export function sourceListing(source: string, marked: number | null = null): HTMLElement {
  const lines = source.split(/\r\n|\r|\n/);
  const at = marked !== null && marked >= 1 && marked <= lines.length ? marked - 1 : undefined;
  const mark = at === undefined ? undefined : h('mark', {}, `${lines[at]}\n`);
  const text = (part: string[]): string => part.map((line) => `${line}\n`).join('');
  const listing = h(
    'div',
    { class: 'ember-source', role: 'group', 'aria-label': t`Source`, tabindex: '0', translate: 'no' },
    h('pre', { 'aria-hidden': 'true' }, lines.map((_, index) => index + 1).join('\n')),
    h('pre', {}, text(lines.slice(0, at)), mark, at !== undefined && text(lines.slice(at + 1))),
  );
  if (mark) {
    const shown = new ResizeObserver(() => {
      if (listing.clientHeight === 0) return;
      listing.scrollTop = mark.offsetTop - listing.clientHeight / 2;
      shown.disconnect();
    });
    shown.observe(listing);
  }
  return listing;
}
