// The elements that stand for blocks, and whether each is near the viewport.

import type { BlockView, CardView, SlotId, SlotView } from '../generated/protocol';
import { chatElement } from '../host/api/context';
import { indexOf } from '../host/chat/messages';
import { slotElements } from '../host/page/page-changes';
import { send } from '../runtime';
import { BlockElement } from '../ui/block-element';
import { releaseBlockRoot } from '../ui/block-root';
import { addReview, noteReviewView, showCards } from '../ui/card-area';
import { addToPanel, notePanelView, removeFromPanel } from '../ui/panel';
import { showPinnedNote } from '../ui/pinned-note';

export interface Slot extends SlotView {
  element: HTMLElement;
  /** Made for the first view, so an element that only imitates a slot never gets one. */
  view?: BlockElement;
  /** It holds a card's review or one of its scripts, and is in no message. */
  isCardPart?: boolean;
  /** Where its app shows while that is pinned. */
  inPanel?: HTMLElement | undefined;
}

// An app starts at one distance and stops at a greater one, so small scrolls restart nothing.
const NEAR = '300px 0px';
const FAR = '1200px 0px';

const byId = new Map<SlotId, Slot>();
const byElement = new Map<Element, Slot>();
let lastId = 0;
let observers: IntersectionObserver[] | undefined;

export function slotOf(id: SlotId): Slot | undefined {
  return byId.get(id);
}

/** The slots that are in the page now, by the position of their message. */
export function collectSlots(): Map<number, SlotView[]> {
  const gone = new Set(byElement.values());
  const found = new Map<number, SlotView[]>();
  for (const [element, token] of slotElements()) {
    let slot = byElement.get(element);
    if (slot) gone.delete(slot);
    if (slot?.token !== token) {
      if (slot) drop(slot);
      slot = { id: ++lastId, token, element };
      byId.set(slot.id, slot);
      byElement.set(element, slot);
    }
    const index = indexOf(element);
    const views = found.get(index) ?? [];
    views.push({ id: slot.id, token });
    found.set(index, views);
  }
  gone.forEach(drop);
  return found;
}

/** A slot outside the chat, for a preview. It has no token, and lasts until it is dropped. */
export function addLooseSlot(element: HTMLElement): SlotId {
  byId.set(++lastId, { id: lastId, token: '', element });
  return lastId;
}

export function replaceCardSlots(cards: CardView[]): void {
  [...byId.values()].filter((slot) => slot.isCardPart).forEach(drop);
  const scripts = cards.flatMap((card) => card.scripts).map((id) => [id, addToPanel('script')] as const);
  for (const [id, element] of [...showCards(cards), ...scripts])
    byId.set(id, { id, token: `card-${id}`, element, isCardPart: true });
}

/** For a review that had nothing to ask when the cards were shown. */
export function addReviewSlot(id: SlotId): void {
  if (!byId.has(id)) byId.set(id, { id, token: `card-${id}`, element: addReview(), isCardPart: true });
}

export function dropSlot(id: SlotId): void {
  const slot = byId.get(id);
  if (slot) drop(slot);
}

export function dropAllSlots(): void {
  [...byId.values()].forEach(drop);
  showCards([]);
}

export function showBlock(id: SlotId, view: BlockView): void {
  const slot = byId.get(id);
  if (!slot) return;
  const isPinned = view.kind === 'app' && view.app.pinned;
  if (isPinned !== (slot.inPanel !== undefined)) {
    const inPanel = isPinned ? addToPanel('pinned') : undefined;
    clear(slot);
    slot.inPanel = inPanel;
    if (isPinned) showPinnedNote(slot);
  }
  slot.view ??= new BlockElement({ ...slot, element: slot.inPanel ?? slot.element });
  slot.view.show(view);
  if (view.kind !== 'app' || !slot.token) return;
  notePanelView(slot.inPanel ?? slot.element, view.app);
  if (slot.isCardPart) return noteReviewView(slot.element, view.app);
  observers ??= [
    observe('0px', (entered, left) => send({ kind: 'inView', entered, left })),
    observe(NEAR, (near) => send({ kind: 'viewport', near, far: [] })),
    // An app in full screen is in view, wherever its place in the chat has got to.
    observe(FAR, (_, far) =>
      send({ kind: 'viewport', near: [], far: far.filter((id) => !byId.get(id)?.view?.fullScreen) }),
    ),
  ];
  for (const observer of observers) observer.observe(slot.element);
}

/** Keeps an arrow key from the host while a game in view has yet to be clicked. */
export function claimArrowKey(): boolean {
  return [...byElement.values()].some(({ view }) => view?.pointOutClick());
}

function observe(rootMargin: string, report: (entered: SlotId[], left: SlotId[]) => void): IntersectionObserver {
  return new IntersectionObserver(
    (entries) => {
      const latest = [...new Map(entries.map(({ target, isIntersecting }) => [target, isIntersecting]))];
      const ids = (wanted: boolean): SlotId[] =>
        latest.flatMap(([target, within]) => (within === wanted ? (byElement.get(target)?.id ?? []) : []));
      report(ids(true), ids(false));
    },
    { root: chatElement(), rootMargin },
  );
}

function drop(slot: Slot): void {
  byId.delete(slot.id);
  byElement.delete(slot.element);
  for (const observer of observers ?? []) observer.unobserve(slot.element);
  clear(slot);
  removeFromPanel(slot.element);
}

function clear(slot: Slot): void {
  slot.view?.close();
  delete slot.view;
  releaseBlockRoot(slot.element);
  if (slot.inPanel) removeFromPanel(slot.inPanel);
}
