// Ember's own controls for what a card's scripts do to the page.

import { t } from '../host/api/widgets';
import { placeDock, placeMenuItem } from '../host/page/card-places';
import { showShellNote } from './card-area';
import { button, h } from './dom';
import { addPageToPanel } from './panel';

interface WandItem {
  label: string;
  icon: string;
  card: string;
  press: () => void;
}

const SHELL_KEY = 'ember.shell.seen';

const hiddenNote = h('div', { class: 'ember-hidden-note' });
const docked = h('div', { class: 'ember-docked' });
const dock = h('div', { class: 'ember-dock' }, hiddenNote, docked);
let wandItems: HTMLElement[] = [];

export function showHiddenCount(count: number, showsAll: boolean, toggle: () => void): void {
  const label = showsAll ? t`Hide them again` : t`Show all`;
  const note = [h('span', {}, t`Messages that this card hides: ${count}`), button(label, toggle)];
  hiddenNote.replaceChildren(...(count > 0 ? note : []));
  if (!dock.isConnected) placeDock(dock);
}

export function addToDock(piece: HTMLElement): void {
  if (!dock.isConnected) placeDock(dock);
  docked.append(piece);
}

/** Each says whose it is, so that none passes for one of SillyTavern's. */
export function showWandItems(items: WandItem[]): void {
  for (const element of wandItems) element.remove();
  wandItems = items.map(({ label, icon, card, press }) =>
    addMenuItem(icon || 'fa-puzzle-piece', [label, h('small', {}, card)], press),
  );
}

/** Gives the way to take it out again. */
export function addSettingsPage(card: string, piece: HTMLElement): () => void {
  const title = t`Settings of ${card}`;
  const page = addPageToPanel(title, piece);
  const item = addMenuItem('fa-sliders', [title], page.open);
  return () => {
    item.remove();
    page.remove();
  };
}

export function noteShell(avatar: string, name: string): void {
  const seen = (localStorage.getItem(SHELL_KEY) ?? '').split('\n');
  if (seen.includes(avatar)) return;
  localStorage.setItem(SHELL_KEY, [...seen, avatar].join('\n'));
  showShellNote(
    t`${name} moves the chat into a layout of its own, which Ember cannot show. The chat stays as it is, and the card's other parts go on.`,
  );
}

function addMenuItem(icon: string, label: (string | Node)[], press: () => void): HTMLElement {
  const item = h(
    'div',
    { class: 'list-group-item flex-container flexGap5 interactable ember-menu-item', role: 'button', tabindex: '0' },
    h('div', { class: `fa-solid ${icon} extensionsMenuExtensionButton` }),
    ...label,
  );
  item.addEventListener('click', press);
  placeMenuItem(item);
  return item;
}
