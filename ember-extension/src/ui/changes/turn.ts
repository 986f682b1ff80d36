// The line under one reply, and its details. Names and values are always text.

import type {
  Actor,
  BooksView,
  ChangeView,
  DifferenceView,
  SideCost,
  TurnDetails,
  TurnView,
} from '../../generated/protocol';
import { t, toast, translated } from '../../host/api/widgets';
import { takeBackChange } from '../../host/chat/corrections';
import { causeOf } from '../../phrase';
import { report } from '../../runtime';
import { button, h, type Child } from '../dom';

export interface TurnControls {
  message: number;
  /** Otherwise it is switched off, and only the second model's state is shown. */
  hasLine: boolean;
  toggle(): void;
  openValues(search?: string): void;
}

export const nameOf = (names: string[]): string => names.join(' › ');

export function drawTurn(turn: TurnView, controls: TurnControls): Child[] {
  const { count, skipped, books, details } = turn;
  const status = books && booksStatus(books, controls.message);
  if (!controls.hasLine || (books?.kind === 'working' && !count && !skipped && !details)) return [status];
  const summary = button(
    h('span', {}, ...summaryOf(turn)),
    () => (count === null ? controls.openValues() : controls.toggle()),
    {
      class: count || skipped || details ? 'ember-summary' : 'ember-summary ember-unchanged',
      ...(count !== null && { 'aria-expanded': String(details !== null) }),
    },
  );
  return [summary, status, details && drawDetails(details, books, controls)];
}

function summaryOf({ count, brief, skipped, books }: TurnView): Child[] {
  if (count === null) return [t`Values`];
  const counted =
    count === 0
      ? books?.kind === 'failed'
        ? t`Values`
        : t`No changes`
      : count === 1
        ? t`1 change`
        : t`${count} changes`;
  const parts: Child[] = brief.length > 0 ? brief.map(inBrief) : [counted];
  if (brief.length > 0 && count > brief.length) parts.push(t`${count - brief.length} more`);
  if (skipped > 0) parts.push(t`${skipped} skipped`);
  return parts.flatMap((part, at) => (at > 0 ? [' · ', part] : [part]));
}

/** `gold 100 → 63`, `+ rope`, `Mira Mood → wary`. */
function inBrief({ names, isItem, old, new: now }: DifferenceView): Child {
  const last = names.at(-1) ?? '';
  if (old === null || now === null) return h('bdi', {}, `${old === null ? '+' : '−'} ${isItem ? (now ?? old) : last}`);
  const name = names.slice(-2).join(' ');
  return h('bdi', {}, Number.isFinite(Number(old || NaN)) ? `${name} ${old} → ${now}` : `${name} → ${now || '—'}`);
}

function booksStatus(books: BooksView, message: number): Child {
  if (books.kind === 'kept') return null;
  const [words, action] =
    books.kind === 'failed'
      ? [t`The second model has not updated the values: ${books.cause}`, askAgain(t`Try again`, message)]
      : [
          books.isAwaited ? t`Your turn waits for the second model…` : t`The second model is updating the values…`,
          link(t`Stop`, () => report({ kind: 'stopBookkeeping' })),
        ];
  return h('div', { class: `ember-books ember-${books.kind}`, role: 'status' }, h('span', {}, words), action);
}

function drawDetails(details: TurnDetails, books: BooksView | null, controls: TurnControls): HTMLElement {
  const { changes, locks, skipped, requests } = details;
  const list = (title: string, items: Child[][]): Child =>
    items.length > 0 &&
    h('div', {}, h('b', {}, title), h('ul', { 'aria-label': title }, ...items.map((item) => h('li', {}, ...item))));
  // Changes in a row by one author stand under one heading.
  const groups: [author: string, rows: Child[][]][] = [];
  const addRow = (author: string, row: Child[]): unknown =>
    groups.at(-1)?.[0] === author ? groups.at(-1)?.[1].push(row) : groups.push([author, [row]]);
  for (const change of changes) addRow(authorOf(change), changeRow(change, controls));
  for (const [names, isLocked] of locks)
    addRow(t`You`, [h('span', {}, isLocked ? t`Locked ${nameOf(names)}` : t`Unlocked ${nameOf(names)}`)]);
  return h(
    'div',
    { class: 'ember-details', role: 'group', 'aria-label': t`What changed` },
    ...groups.map(([author, rows]) => list(author, rows)),
    list(
      t`Skipped`,
      skipped.map((each) => [h('span', {}, translated(each))]),
    ),
    list(
      t`Side requests`,
      requests.map((each) => [h('span', {}, costOf(each))]),
    ),
    h(
      'div',
      { class: 'ember-links' },
      link(t`Correct or lock a value`, () => controls.openValues()),
      books?.kind === 'kept' && askAgain(t`Ask the second model again`, controls.message),
    ),
  );
}

function changeRow({ id, difference, isTakenBack }: ChangeView, controls: TurnControls): Child[] {
  const { names, old, new: now } = difference;
  const name = nameOf(names);
  const value = (text: string): Child => h('bdi', {}, text || '—');
  const words =
    old === null || now === null
      ? [old === null ? '+ ' : '− ', value(now ?? old ?? '')]
      : [value(old), ' → ', value(now)];
  const takeBack = (): unknown =>
    takeBackChange(id).catch((error) => toast('warning', t`It was not taken back: ${causeOf(error)}`));
  return [
    h('span', { class: isTakenBack ? 'ember-taken-back' : '' }, h('bdi', { class: 'ember-key' }, name), ' ', ...words),
    isTakenBack ? h('i', {}, t`Taken back`) : link(t`Take back`, takeBack, t`Take back the change to ${name}`),
    link(t`Correct`, () => controls.openValues(name), t`Correct ${name}`),
  ];
}

function authorOf({ by, app }: ChangeView): string {
  const words: Record<Actor, string> = {
    model: t`The model`,
    secondModel: t`The second model`,
    script: t`A script`,
    click: t`A click`,
    player: t`You`,
    template: t`A template`,
    card: t`The card`,
    other: t`Another tool`,
  };
  return app ? t`${words[by]} (${app})` : words[by];
}

function costOf({ app, sent, received }: SideCost): string {
  const who = app === undefined ? t`The second model` : app || t`An app`;
  return t`${who}: about ${sent} tokens sent and ${received} received`;
}

function askAgain(label: string, message: number): HTMLElement {
  return link(label, () => report({ kind: 'askAgain', message }));
}

/** The second half of a double click would land on whatever has taken its place. */
function link(label: string, onClick: () => unknown, name?: string): HTMLElement {
  return button(label, ({ detail }) => detail > 1 || onClick(), {
    class: 'ember-link',
    ...(name && { 'aria-label': name }),
  });
}
