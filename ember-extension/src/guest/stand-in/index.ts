// A stand-in for SillyTavern's page, for a card's script that works on it.
//
// The skeleton is in the script's own document, so `$`, observers and listeners work as they are.
// What the script does to it is read as a wish, and the host shows what it may.

import { boot, on } from '../channel';
import { replaceAccessor } from '../guards/primitives';
import { emit } from '../tavern-helper/listeners';
import frameStyles from './frame.css';
import { imitateFrames, loadFrames } from './frames';
import hostLook from './host-look.css';
import { watchListeners } from './listening';
import { ownId, playEvent } from './pieces';
import { isRow, Skeleton } from './skeleton';
import { Wishes } from './wishes';

const WAIT_MS = 40;
/** Nothing tells of all the ways in which a box can move, so floats are also looked at this often. */
const LOOK_EVERY_MS = 500;
const CONTROL_STATES: [object, string[]][] = [
  [HTMLInputElement.prototype, ['value', 'checked']],
  [HTMLTextAreaElement.prototype, ['value']],
  [HTMLSelectElement.prototype, ['value', 'selectedIndex']],
  [HTMLOptionElement.prototype, ['selected']],
];

const later = setTimeout.bind(window);

export let skeleton: Skeleton | undefined;

/** After the libraries, whose own listeners do not count as the script's. */
export function installStandIn(): void {
  if (!boot.standIn) return;
  const page = (skeleton = new Skeleton());
  page.showRows(boot.standIn.rows);
  document.head.appendChild(document.createElement('style')).textContent = hostLook;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(frameStyles);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  imitateFrames();
  openDrawers(page.settings.root);
  // The parser has yet to make the body. Observers run before its next script does.
  new MutationObserver((_, observer) => {
    if (!(document.body as HTMLElement | null)) return;
    observer.disconnect();
    document.body.prepend(...page.tops, Object.assign(document.createElement('div'), { id: 'movingDivs' }));
  }).observe(document.documentElement, { childList: true });
  watch(page);
}

function watch(page: Skeleton): void {
  const wishes = new Wishes(page);
  let changed: Set<Node> | 'all' = 'all';
  let isQueued = false;
  let cost = 0;
  const tell = (): void => {
    if (!page.sheld.isConnected && document.readyState === 'loading') return void later(tell, WAIT_MS);
    const [due, start] = [changed, performance.now()];
    [changed, isQueued] = [new Set(), false];
    loadFrames();
    const waiting = wishes.tellAll((element) => due === 'all' || due.has(element));
    if (waiting.length > 0) later(() => waiting.forEach((root) => note(root)), LOOK_EVERY_MS);
    cost = performance.now() - start;
  };
  const note = (node?: Node): void => {
    if (!node || node.nodeName === 'STYLE' || node === document.body || node === document.head) changed = 'all';
    // In the chat a row is reached before the dock, whose root holds the chat.
    for (let above = node; above && above !== page.chat && changed !== 'all'; above = above.parentNode ?? undefined)
      changed.add(above);
    // A script that never rests gets a fifth of the time at most.
    if (!isQueued) later(tell, Math.max(WAIT_MS, 4 * cost));
    isQueued = true;
  };
  note();
  new MutationObserver((records) => {
    for (const { target, addedNodes } of records) {
      note(target);
      if (target === page.chat) addedNodes.forEach((node) => note(node));
    }
  }).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const [owner, names] of CONTROL_STATES)
    for (const name of names)
      replaceAccessor(owner as Element, name, { set: (set, self, value) => (set(self, value), note(self)) });
  followFloats(wishes);
  watchListeners(() => note());

  on('rows', ({ rows }) => {
    page.showRows(rows);
    for (const { key, text } of rows) if (text) note(page.rows.get(key)?.root);
  });
  on('pageNews', ({ name, argument }) => emit(name, argument));
  on('pieceEvent', ({ place: name, event }) => {
    if (name === 'wand') return pressItem(wishes.wandItems().find((item) => ownId(item) === event.target));
    const place = page.places().find((each) => each.name === name);
    if (!place) return;
    playEvent(place, event);
    note(isRow(place) ? place.root : undefined);
  });
}

/** A box that is dragged or slides in is followed in every frame, until it has come to rest. */
function followFloats(wishes: Wishes): void {
  let until = 0;
  const follow = (): void => {
    if (wishes.tellFloats()) until = performance.now() + LOOK_EVERY_MS;
    if (performance.now() < until) requestAnimationFrame(follow);
    else until = 0;
  };
  const start = (): void => {
    if (until === 0) requestAnimationFrame(follow);
    until = performance.now() + LOOK_EVERY_MS;
  };
  for (const type of ['pointerdown', 'pointerover', 'transitionrun', 'animationstart', 'resize'])
    addEventListener(type, start, true);
  addEventListener('pointermove', ({ buttons }) => buttons > 0 && start(), true);
  setInterval(() => wishes.tellFloats(), LOOK_EVERY_MS);
}

function pressItem(item: HTMLElement | undefined): void {
  item?.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true }));
}

/** SillyTavern does this for all drawers. These start open, since the user has asked for their page. */
function openDrawers(settings: HTMLElement): void {
  settings.addEventListener('click', ({ target }) => {
    const drawer = (target as Element).closest('.inline-drawer-toggle')?.closest('.inline-drawer');
    const content = drawer?.querySelector<HTMLElement>('.inline-drawer-content');
    if (content) content.style.display = getComputedStyle(content).display === 'none' ? 'block' : 'none';
  });
}
