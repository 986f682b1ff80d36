// Shows the new values of variable macros in a page that the user is using.
//
// Starting again would close what they have opened, so the texts and attributes change in place.
// A page whose scripts have taken the old values reloads, unless that would lose what was typed.

import type { MarkupChange } from '../../generated/protocol';
import { boot, isWaiting, on } from '../channel';
import { decoded } from '../guards/foreign-code/attributes';
import { listenFirst } from '../guards/listeners';

/** What a click has set off is given this long to finish. */
const QUIET_MS = 2000;
/** Where pages put a value for their scripts to read. */
const HOLDERS = '[hidden], [style*="display:none"], [style*="display: none"]';

let clickedAt = 0;
let hasTyped = false;
/** Some value could not be shown in place. */
let isStale = false;

export function watchMacroValues(): void {
  listenFirst('pointerup', () => (clickedAt = performance.now()));
  listenFirst('keydown', ({ key }) => (hasTyped ||= !['Tab', 'Enter', ' '].includes(key)));
  listenFirst('beforeinput', () => (hasTyped = true));
  on('macroValues', ({ changes, isAll, mayReload }) => {
    // All are found first, since one's new value may be another's old one.
    const nodes = changes.map(nodeOf);
    const shown = changes.map((change, at) => show(change, nodes[at]));
    const isShown = isAll && shown.every(Boolean);
    isStale ||= !isShown;
    if (mayReload && !isShown) reloadWhenQuiet();
  });
}

/** For an app that has asked for its message to be drawn again. That is how it shows what it has written itself. */
export function redrawMacroValues(): void {
  if (!isStale) return;
  hasTyped = false;
  reloadWhenQuiet();
}

/** Nothing if the page's scripts have changed it, or have made others like it. */
function nodeOf({ attribute, before, nth, among }: MarkupChange): Node | undefined {
  const alike: Node[] = [];
  const text = decoded(before);
  const walker = document.createTreeWalker(
    document,
    attribute === null ? NodeFilter.SHOW_TEXT : NodeFilter.SHOW_ELEMENT,
  );
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const isAlike =
      node instanceof Element
        ? node.getAttribute(attribute ?? '') === before
        : text.trim() !== '' && node.nodeValue?.trim() === text.trim();
    if (isAlike) alike.push(node);
  }
  return alike.length === among ? alike[nth] : undefined;
}

/** Says whether the reader can be taken to see it now. */
function show({ attribute, after }: MarkupChange, node: Node | undefined): boolean {
  if (node instanceof Element) node.setAttribute(attribute ?? '', after);
  else if (node) node.nodeValue = (node.nodeValue ?? '').replace(/\S(?:[^]*\S)?/, () => decoded(after));
  const isForScripts = attribute?.startsWith('data-') ?? node?.parentElement?.matches(HOLDERS);
  return node !== undefined && !(isForScripts && boot.page.scripts.length > 0);
}

function reloadWhenQuiet(): void {
  if (hasTyped) return;
  if (isWaiting() || performance.now() - clickedAt < QUIET_MS) setTimeout(reloadWhenQuiet, QUIET_MS / 4);
  else location.reload();
}
