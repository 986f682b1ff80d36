// The one place that stays on screen: a card's panel, what its scripts draw or have to say, and
// the apps that the player has pinned. It is beside the chat where there is room, and else a sheet.
//
// It is one element in one place for both, since a frame that is moved loads again. Folded away,
// its apps go on running.

import type { AppView } from '../generated/protocol';
import { chatColumn, placeMenuItem, placePanel } from '../host/page/card-places';
import { keepingEnd } from '../host/page/scroll';
import { t } from '../host/api/widgets';
import { menuButton } from './controls';
import { button, h } from './dom';

interface Part {
  title: string | null;
  /** Stands for its title while the panel is folded. */
  summary?: string;
  /** It has drawn something, and stays for as long as it has. */
  stays: boolean;
  isAsking: boolean;
  /** What else it has to say, and how much of that the reader has closed. */
  news: string;
  closed: string;
}

const FOLDED_KEY = 'ember.panel.folded';
/** The least room beside the chat in which the panel stands there. */
const BESIDE_PX = 300;

const parts = new Map<HTMLElement, Part>();
const list = h('div', { class: 'ember-panel-parts' });
const title = h('span');
const fold = button(title, () => setFolded(!isFolded), { class: 'ember-panel-fold' });
const close = menuButton(t`Close`, null, closeNews, { class: 'menu_button ember-button ember-close' });
const panel = h('section', { class: 'ember-panel', 'aria-label': t`Panel` }, fold, list, close);
const menuItem = h(
  'div',
  { class: 'list-group-item flex-container flexGap5 interactable', role: 'button', tabindex: '0' },
  h('div', { class: 'fa-solid fa-fire extensionsMenuExtensionButton' }),
  t`Card scripts`,
);
let isFolded = localStorage.getItem(FOLDED_KEY) !== null;
let showsAll = false;

fold.append(h('i', { class: 'fa-solid fa-chevron-down', 'aria-hidden': 'true' }));
menuItem.addEventListener('click', () => {
  showsAll = true;
  setFolded(false);
});

/** Gives the element for one more app. */
export function addToPanel(kind: 'tracker' | 'script' | 'pinned' | 'page'): HTMLElement {
  if (!panel.isConnected) {
    placePanel(panel);
    const room = new ResizeObserver(findPlace);
    for (const element of [chatColumn(), document.body]) room.observe(element);
    // The host can let the user drag the chat about.
    new MutationObserver(findPlace).observe(chatColumn(), { attributeFilter: ['style'] });
  }
  const element = list.appendChild(h('div', { 'data-ember-panel-part': kind }));
  parts.set(element, { title: null, stays: false, isAsking: false, news: '', closed: '' });
  arrange();
  return element;
}

/** A page of Ember's, which shows from `open` until the reader closes it. */
export function addPageToPanel(title: string, content: HTMLElement): { open: () => void; remove: () => void } {
  const element = addToPanel('page');
  element.append(content);
  const open = (): void => {
    Object.assign(parts.get(element) ?? {}, { title, news: title, closed: '' });
    setFolded(false);
  };
  return { open, remove: () => removeFromPanel(element) };
}

/** The frame of such a script lies over the chat, and takes input while its part is put away. */
export function setFloating(element: HTMLElement, floats: boolean): void {
  element.toggleAttribute('data-ember-floats', floats);
  arrange();
}

export function removeFromPanel(element: HTMLElement): void {
  if (!parts.delete(element)) return;
  element.remove();
  showsAll &&= parts.size > 0;
  arrange();
}

export function notePanelView(element: HTMLElement, view: AppView): void {
  const part = parts.get(element);
  if (!part) return;
  const news = [view.note, view.trouble?.kind === 'stopped' ? null : view.trouble, view.denied];
  const before = part.news;
  Object.assign(part, {
    title: view.title,
    stays: view.drew || view.pinned,
    isAsking: view.request !== null,
    news: news.some(Boolean) ? JSON.stringify(news) : '',
  });
  part.closed = part.news && part.closed;
  if (isFolded && part.news && part.news !== before) fold.classList.add('ember-news');
  arrange();
}

/** For a part that is no app, and stays for as long as it is there. */
export function showInPanel(element: HTMLElement, title: string, summary: string): void {
  Object.assign(parts.get(element) ?? {}, { title, summary, stays: true });
  arrange();
}

/** What a request of an app in the panel must stay inside. */
export function panelRegion(): Element {
  return panel.classList.contains('ember-beside') ? panel : chatColumn();
}

function arrange(): void {
  const isAsking = [...parts.values()].some((part) => part.isAsking);
  const isOpen = isAsking || !isFolded;
  const hasNews = (part: Part): boolean => !part.stays && (showsAll || part.news !== part.closed);
  const isOut = (part: Part): boolean => part.stays || part.isAsking || hasNews(part);
  const out = [...parts.values()].filter(isOut);
  for (const [element, part] of parts) {
    const isAway = !isOpen || !isOut(part);
    element.toggleAttribute('data-ember-away', isAway);
    element.inert = isAway && !element.hasAttribute('data-ember-floats');
    element.toggleAttribute('data-ember-alone', out.length === 1);
  }
  const names = out.flatMap((part) => (!isOpen && part.summary) || (part.title ?? [])).join(' · ') || t`Panel`;
  if (title.textContent !== names) title.textContent = names;
  fold.ariaExpanded = String(isOpen);
  if (isOpen) fold.classList.remove('ember-news');
  close.hidden = !isOpen || !out.some(hasNews);
  panel.classList.toggle('ember-shown', out.length > 0);
  panel.classList.toggle('ember-asking', isAsking);
  if (!list.querySelector('[data-ember-panel-part="script"]')) menuItem.remove();
  else if (!menuItem.isConnected) placeMenuItem(menuItem);
}

function findPlace(): void {
  const { right } = chatColumn().getBoundingClientRect();
  panel.style.setProperty('--ember-panel-left', `${right}px`);
  keepingEnd(() => panel.classList.toggle('ember-beside', innerWidth - right >= BESIDE_PX));
}

export function setFolded(folded: boolean): void {
  isFolded = folded;
  keepingEnd(arrange);
  if (folded) localStorage.setItem(FOLDED_KEY, '');
  else localStorage.removeItem(FOLDED_KEY);
}

function closeNews(): void {
  showsAll = false;
  for (const part of parts.values()) part.closed = part.news;
  keepingEnd(arrange);
}
