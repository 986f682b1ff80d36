// The place above the message box for a card's review, and for what its updater has to say.
// It takes no room while there is nothing to say.

import type { AppView, CardView, SlotId } from '../generated/protocol';
import { placeCardArea } from '../host/page/card-places';
import { keepingEnd } from '../host/page/scroll';
import { t, translated } from '../host/api/widgets';
import { report, type TaskHandlers } from '../runtime';
import { menuButton } from './controls';
import { h, present } from './dom';

interface Review {
  /** What it has to say, if anything. */
  news: string;
  /** The news that the reader has closed. */
  closed: string;
  isAsking: boolean;
}

const reviews = new Map<HTMLElement, Review>();
const reviewList = h('div');
const notes = h('div');
const faults = h('div', { role: 'status' });
const templateNote = h('div', { role: 'status' });
const deleted = h('div', { role: 'status' });
const close = menuButton(t`Close`, null, closeAll, { class: 'menu_button ember-button ember-close' });
const area = h(
  'section',
  { class: 'ember-cards', 'aria-label': t`Card` },
  notes,
  faults,
  deleted,
  templateNote,
  reviewList,
  close,
);
let takeOver: (avatar: string) => void;

export const storyNoteTasks: TaskHandlers<'showUpdateFaults' | 'showDeleted'> = {
  showDeleted({ count, isTakenBack }) {
    const words = isTakenBack
      ? t`What the deleted messages changed has been taken back.`
      : t`What the deleted messages changed still counts.`;
    const toggle = (): void => report({ kind: 'takeBackDeleted', isTakenBack: !isTakenBack });
    const note = count > 0 && h('p', {}, words, menuButton(isTakenBack ? t`Undo` : t`Take it back`, null, toggle));
    keepingEnd(() => {
      deleted.replaceChildren(...present([note]));
      arrange();
    });
  },
  showUpdateFaults({ message, skipped, problems }) {
    const summary =
      skipped.length > 0
        ? t`Message #${message}: ${skipped.length} of its changes to the variables could not be made`
        : t`This card's variables have a fault`;
    const lines = [...problems, ...skipped].map((line) => h('li', {}, translated(line)));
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

/** Gives the element for each card's review. */
export function showCards(cards: CardView[]): Map<SlotId, HTMLElement> {
  reviews.clear();
  reviewList.replaceChildren();
  area.remove();
  const elements = new Map(cards.map((card) => [card.slot, addReview()]));
  notes.replaceChildren(...cards.filter((card) => card.inHelper).map(helperNote));
  faults.replaceChildren();
  arrange();
  return elements;
}

export function addReview(): HTMLElement {
  const element = reviewList.appendChild(h('div', { 'data-ember-review': '' }));
  reviews.set(element, { news: '', closed: '', isAsking: false });
  arrange();
  return element;
}

export function showTemplateNote(note: HTMLElement | undefined): void {
  keepingEnd(() => {
    templateNote.replaceChildren(...present([note]));
    arrange();
  });
}

export function showShellNote(words: string): void {
  keepingEnd(() => {
    notes.append(h('p', {}, words));
    arrange();
  });
}

/** Brings a review out when it has something new to say. */
export function noteReviewView(element: HTMLElement, { request, note, trouble, denied }: AppView): void {
  const review = reviews.get(element);
  if (!review) return;
  const news = [note, trouble?.kind === 'stopped' ? null : trouble, denied];
  review.news = news.some(Boolean) ? JSON.stringify(news) : '';
  review.closed = review.news && review.closed;
  review.isAsking = request !== null;
  arrange();
}

function arrange(): void {
  let canClose = [notes, faults, deleted, templateNote].some((part) => part.childElementCount > 0);
  if (!area.isConnected && (canClose || reviews.size > 0)) placeCardArea(area);
  for (const [element, { news, closed, isAsking }] of reviews) {
    element.hidden = news === closed && !isAsking;
    canClose ||= news !== closed;
  }
  close.hidden = !canClose;
  area.classList.toggle('ember-open', canClose || [...reviews.values()].some((review) => review.isAsking));
}

function closeAll(): void {
  for (const review of reviews.values()) review.closed = review.news;
  for (const part of [notes, faults, deleted, templateNote]) part.replaceChildren();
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
