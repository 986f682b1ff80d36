// The place above the message box for a card's review, its scripts and what its updater has to say.
//
// It takes no room while there is nothing to say. A script's frame stays in view all the same,
// one pixel high, because browsers slow the timers of frames that are not.

import type { BlockView, CardView, SlotId } from '../generated/protocol';
import { placeCardArea, placeMenuItem } from '../host/card-places';
import { keepingEnd } from '../host/scroll';
import { t } from '../host/widgets';
import type { TaskHandlers } from '../runtime';
import { menuButton } from './controls';
import { h, present } from './dom';

interface Part {
  element: HTMLElement;
  /** What it has to say, if anything. */
  news: string;
  /** The news that the reader has closed. */
  closed: string;
  isAsking: boolean;
}

const parts = new Map<SlotId, Part>();
const reviews = h('div');
const scripts = h('div', { class: 'ember-scripts' });
const notes = h('div');
const faults = h('div', { role: 'status' });
const close = menuButton(t`Close`, null, closeAll, { class: 'menu_button ember-button ember-close' });
const area = h(
  'section',
  { class: 'ember-cards', 'aria-label': t`Card scripts` },
  notes,
  faults,
  scripts,
  reviews,
  close,
);
const menuItem = h(
  'div',
  { class: 'list-group-item flex-container flexGap5 interactable', role: 'button', tabindex: '0' },
  h('div', { class: 'fa-solid fa-fire extensionsMenuExtensionButton' }),
  t`Card scripts`,
);
let showsAll = false;
let takeOver: (avatar: string) => void;

menuItem.addEventListener('click', () => {
  showsAll = true;
  arrange();
});

export const updateFaultTasks: TaskHandlers<'showUpdateFaults'> = {
  showUpdateFaults({ message, skipped, problems }) {
    const summary =
      skipped.length > 0
        ? t`Message #${message}: ${skipped.length} of its changes to the variables could not be made`
        : t`This card's variables have a fault`;
    const lines = [...problems, ...skipped].map((line) => h('li', {}, line));
    const list = lines.length > 0 && h('details', {}, h('summary', {}, summary), h('ul', {}, ...lines));
    keepingEnd(() => {
      faults.replaceChildren(...present([list]));
      arrange();
    });
  },
};

export function onTakeOver(action: typeof takeOver): void {
  takeOver = action;
}

/** Gives the element for each slot. */
export function showCards(cards: CardView[]): Map<SlotId, HTMLElement> {
  parts.clear();
  showsAll = false;
  const part = (slot: SlotId): HTMLElement => {
    const element = h('div', { 'data-ember-card-part': '' });
    parts.set(slot, { element, news: '', closed: '', isAsking: false });
    return element;
  };
  reviews.replaceChildren(...cards.filter((card) => !card.inHelper).map((card) => part(card.slot)));
  scripts.replaceChildren(...cards.flatMap((card) => card.scripts).map(part));
  notes.replaceChildren(...cards.filter((card) => card.inHelper).map(helperNote));
  faults.replaceChildren();
  for (const element of [area, menuItem]) element.remove();
  if (cards.length > 0) placeCardArea(area);
  if (parts.size > 0) placeMenuItem(menuItem);
  arrange();
  return new Map([...parts].map(([slot, { element }]) => [slot, element]));
}

/** Brings a part out when it has something new to say or to show. */
export function noteCardView(slot: SlotId, view: BlockView): void {
  const part = parts.get(slot);
  if (!part || view.kind !== 'app') return;
  const { request, note, trouble, drew, denied } = view.app;
  const news = [note, trouble?.kind === 'stopped' ? null : trouble, drew, denied];
  part.news = news.some(Boolean) ? JSON.stringify(news) : '';
  part.closed = part.news && part.closed;
  part.isAsking = request !== null;
  arrange();
}

function arrange(): void {
  let canClose = notes.childElementCount + faults.childElementCount > 0;
  for (const { element, news, closed, isAsking } of parts.values()) {
    const isOut = news !== closed || (showsAll && (news !== '' || element.parentNode === scripts));
    element.inert = !isOut && !isAsking;
    canClose ||= isOut;
  }
  close.hidden = !canClose;
  area.classList.toggle('ember-open', canClose || [...parts.values()].some((part) => part.isAsking));
}

function closeAll(): void {
  showsAll = false;
  for (const part of parts.values()) part.closed = part.news;
  notes.replaceChildren();
  faults.replaceChildren();
  arrange();
}

function helperNote({ avatar, name }: CardView): HTMLElement {
  return h(
    'p',
    {},
    t`The scripts of ${name} are running in Tavern Helper, without a sandbox. They can read your API keys.`,
    menuButton(t`Run them in Ember`, null, () => takeOver(avatar)),
  );
}
