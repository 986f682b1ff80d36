// Offers to undo what an app has done to the messages: at once in a toast, and later in the settings.

import type { UndoRow, Undoing } from '../generated/protocol';
import { undoableSteps } from '../host/chat/chat-undo';
import { confirmed, t, timeWords, toast } from '../host/api/widgets';
import { report } from '../runtime';
import { folded, hint, menuButton, part, rows, section, whileShown } from './controls';
import { h } from './dom';

/** So many of the latest steps are always on show, and as many of those that would lose more. */
const SHOWN = 3;

export function offerUndo(row: UndoRow): void {
  // A toast is also pressed to be rid of it, so that asks first.
  const undoIfWanted = async (): Promise<void> => {
    if (!undoableSteps().some(({ step }) => step === row.step)) return;
    if (await confirmed(`${stepWords(row)} ${t`Undo that?`}`, t`Undo`)) undo(row);
  };
  const onclick = (): void => void undoIfWanted();
  toast('info', `${stepWords(row)} ${t`Press here to undo that.`}`, { timeOut: 8000, onclick });
}

/** Says where undoing was not simply a return to the old state. */
export function explainUndoing({ keepsBoth, keepsAdded, hasLeftOver }: Undoing): void {
  const remarks = [
    keepsBoth && t`You had rewritten some of the app's lines. Yours now follow the original ones.`,
    keepsAdded && t`What the app added stays where you have edited or swiped it since.`,
    hasLeftOver && t`A message that the app changed is gone or cannot be found. Its earlier text stays in the list.`,
  ].filter(Boolean);
  if (remarks.length > 0) toast('info', remarks.join(' '), { timeOut: 12_000 });
}

/** Empty unless an app has changed the open chat. */
export function undoSection(): HTMLElement {
  const list = part((all: UndoRow[]) => {
    const weighty = all.filter(({ deleted, leftOver }) => deleted.length > 0 || leftOver).slice(0, SHOWN);
    const shown = all.filter((row, index) => index < SHOWN || weighty.includes(row));
    const others = all.filter((row) => !shown.includes(row));
    return [
      all.length > 0 &&
        section(
          t`Changes to this chat by apps`,
          rows(shown.map(stepRow), ''),
          others.length > 0 && folded(t`Earlier changes`, rows(others.map(stepRow), '')),
        ),
    ];
  });
  whileShown(list.element, () => list.show(undoableSteps()));
  return list.element;
}

function stepRow(row: UndoRow): HTMLElement {
  const texts = (row.leftOver ?? []).map((text) =>
    h('textarea', { class: 'text_pole', readonly: '', rows: '4', 'aria-label': t`Earlier text` }, text),
  );
  return h(
    'li',
    { class: 'ember-row' },
    h(
      'div',
      {},
      h('p', {}, stepWords(row)),
      hint(timeWords(row.step, { dateStyle: 'medium', timeStyle: 'medium' })),
      texts.length > 0 && hint(t`Ember could not find that message. This was its text:`),
      ...texts,
    ),
    menuButton(t`Undo`, 'rotate-left', () => undo(row)),
  );
}

function undo({ step }: UndoRow): void {
  report({ kind: 'undoWanted', step });
}

function stepWords({ edited, added, deleted }: UndoRow): string {
  const numbers = (messages: number[]): string =>
    messages.length > 3 ? `#${messages[0]} … #${messages.at(-1)}` : messages.map((index) => `#${index}`).join(', ');
  return [
    deleted.length > 0 && t`An app deleted message ${numbers(deleted)}.`,
    edited.length > 0 && t`An app changed message ${numbers(edited)}.`,
    added.length > 0 && t`An app added message ${numbers(added)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
