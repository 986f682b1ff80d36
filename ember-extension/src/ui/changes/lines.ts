// Keeps a line under each reply of a chat with variables, and tells the runtime which are in view.
// A line has its room from the start, so nothing moves when it is filled in.

import type { Offer, TurnView } from '../../generated/protocol';
import { chatElement } from '../../host/api/context';
import { onPageChange } from '../../host/page/page-changes';
import { replyEnds } from '../../host/page/reply-ends';
import { keepingEnd } from '../../host/page/scroll';
import { report, type TaskHandlers } from '../../runtime';
import { part, type Part } from '../controls';
import { drawTurn } from './turn';
import { ValuesDialog } from './values';

/** Lines this far outside the view are worked out, so that they are there when the reader is. */
const AHEAD = '100% 0px';

const lines = new Map<number, Part<TurnView>>();
const keys = new WeakMap<Element, number>();
/** The runtime tells each only once. */
const turns = new Map<number, TurnView>();
const [near, opened] = [new Set<number>(), new Set<number>()];
let offer: Offer = 'nothing';
let observer: IntersectionObserver | undefined;
let dialog: ValuesDialog | undefined;

export const changeTasks: TaskHandlers<'offerChanges' | 'showTurn' | 'showValues'> = {
  offerChanges(task) {
    offer = task.offer;
    [...lines.keys()].forEach(remove);
    turns.clear();
    if (offer === 'nothing') dialog?.close();
    arrange();
  },
  showTurn({ message, turn }) {
    const [line, before] = [lines.get(message), turns.get(message)];
    turns.set(message, turn);
    if (!line) return;
    const mayResize = [before, turn].some((each) => each?.books || each?.details);
    if (mayResize) keepingEnd(() => line.show(turn), [line.element]);
    else line.show(turn);
  },
  showValues: ({ rows }) => dialog?.show(rows),
};

export function canCorrectValues(): boolean {
  return offer !== 'nothing';
}

/** `search` narrows them down at first. */
export function openValues(search = ''): void {
  dialog = new ValuesDialog(search, () => {
    dialog = undefined;
    tell();
  });
  tell();
}

function arrange(): void {
  if (offer !== 'changes' && offer !== 'bookkeeping') return;
  if (!observer) {
    observer = new IntersectionObserver(follow, { root: chatElement(), rootMargin: AHEAD });
    onPageChange(arrange);
  }
  const ends = replyEnds();
  for (const [key, line] of lines) if (line.element.parentElement !== ends.get(key)) remove(key);
  const lacking = [...ends].filter(([key]) => !lines.has(key));
  if (lacking.length > 0) keepingEnd(() => lacking.forEach(([key, end]) => add(key, end)));
}

function add(message: number, end: Element): void {
  const toggle = (): void => {
    if (!opened.delete(message)) opened.add(message);
    tell();
  };
  const line = part((turn: TurnView) => drawTurn(turn, { message, hasLine: offer === 'changes', toggle, openValues }));
  line.element.classList.add('ember-changes');
  line.element.classList.toggle('ember-with-line', offer === 'changes');
  const known = turns.get(message);
  if (known) line.show(known);
  lines.set(message, line);
  keys.set(end.appendChild(line.element), message);
  observer?.observe(line.element);
}

function remove(message: number): void {
  const { element } = lines.get(message) as Part<TurnView>;
  observer?.unobserve(element);
  element.remove();
  for (const each of [lines, near, opened]) each.delete(message);
}

function follow(entries: IntersectionObserverEntry[]): void {
  for (const { target, isIntersecting } of entries) {
    const message = keys.get(target) as number;
    if (lines.get(message)?.element === target) near[isIntersecting ? 'add' : 'delete'](message);
  }
  tell();
}

function tell(): void {
  const messages = [...new Set([...near, ...opened])];
  report({ kind: 'changesInView', messages, opened: [...opened], hasValues: dialog !== undefined });
}
