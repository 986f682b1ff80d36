// Offers to undo what an app has done to the messages: at once in a toast, and later in the settings.

import { isOutdated, undoSteps, type UndoStep } from '../host/chat/chat-undo';
import { confirmed, t, timeWords, toast } from '../host/api/widgets';
import { report } from '../runtime';
import { hint, menuButton, part, rows, section, whileShown } from './controls';
import { h } from './dom';

export function offerUndo(step: UndoStep): void {
  const onclick = (): void => {
    if (undoSteps().some(({ at }) => at === step.at)) void undoLast(true);
  };
  toast('info', `${stepWords(step)} ${t`Press here to undo that.`}`, { timeOut: 8000, onclick });
}

/** Empty unless an app has changed the open chat. */
export function undoSection(): HTMLElement {
  const row = ([words, at]: [string, number]): HTMLElement =>
    h(
      'li',
      { class: 'ember-row' },
      h('div', {}, h('p', {}, words), hint(timeWords(at, { dateStyle: 'medium', timeStyle: 'medium' }))),
      menuButton(t`Undo`, 'rotate-left', () => void undoLast(false)),
    );
  const latest = part((steps: [string, number][]) => [
    steps.length > 0 && section(t`The last change to this chat by an app`, rows(steps.map(row), '')),
  ]);
  whileShown(latest.element, () =>
    latest.show(
      undoSteps()
        .slice(-1)
        .map((step) => [stepWords(step), step.at]),
    ),
  );
  return latest.element;
}

/** A toast is also pressed to be rid of it, so that asks first. */
async function undoLast(asks: boolean): Promise<void> {
  const step = undoSteps().at(-1);
  if (!step) return;
  const loses = isOutdated(step);
  const question = loses ? t`It has changed again since, and undoing takes that away too.` : t`Undo that?`;
  if ((asks || loses) && !(await confirmed(`${stepWords(step)} ${question}`, t`Undo`))) return;
  if (undoSteps().at(-1) === step) report({ kind: 'undoWanted' });
}

function stepWords({ edited, added, deleted }: UndoStep): string {
  const numbers = (messages: { index: number }[]): string =>
    messages.length > 3
      ? `#${messages[0]?.index} … #${messages.at(-1)?.index}`
      : messages.map(({ index }) => `#${index}`).join(', ');
  return [
    deleted.length > 0 && t`An app deleted message ${numbers(deleted)}.`,
    edited.length > 0 && t`An app changed message ${numbers(edited)}.`,
    added.length > 0 && t`An app added message ${numbers(added)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
