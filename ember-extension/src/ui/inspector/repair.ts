// The repair dialog: an editor, the model's help, a diff and a preview.

import type { AppDetails, Hunk } from '../../generated/protocol';
import { askModel, isConnected } from '../../host/prompt/model';
import { confirmed, showDialog, t } from '../../host/api/widgets';
import { addLooseSlot, dropSlot } from '../../page/slots';
import { causeOf } from '../../phrase';
import { attempt, Refused, withEngine } from '../../runtime';
import { actions, hint, menuButton, part, section } from '../controls';
import { h } from '../dom';
import { failureWords } from '../words';
import { problems } from './findings';
import { applyRepair } from './rewrites';

const TYPING_PAUSE_MS = 250;

export function openRepair(details: AppDetails, onApplied?: () => void): void {
  const { app } = details;
  const editor = h('textarea', {
    class: 'text_pole ember-editor',
    'aria-label': t`Source`,
    rows: '12',
    wrap: 'off',
    spellcheck: 'false',
    autocapitalize: 'off',
  });
  editor.value = details.source;
  const untouched = editor.value;
  const notice = h('p', { class: 'ember-reason', role: 'alert' });
  const diff = part((hunks: Hunk[]) => [hunks.length > 0 ? diffListing(hunks) : hint(t`No changes yet.`)]);
  const preview = previewOf(details);
  /** What the editor held before each of the model's answers. */
  const earlier: string[] = [];
  let asking: AbortController | undefined;
  let typing: number | undefined;
  let applied = false;

  const run = (work: () => unknown): void =>
    void new Promise((resolve) => resolve(work())).catch(
      (error: unknown) => (notice.textContent = failureWords(error)),
    );
  const step = (work: () => unknown) => (): void => {
    notice.textContent = '';
    run(work);
  };
  const compare = (): void => diff.show(attempt((engine) => engine.compareRepair(app, editor.value)));

  function setText(text: string): void {
    editor.value = text;
    undo.hidden = earlier.length === 0;
    compare();
  }

  function setAsking(controller: AbortController | undefined): void {
    asking = controller;
    editor.readOnly = apply.disabled = undo.disabled = controller !== undefined;
    ask.lastChild?.replaceWith(controller ? t`Stop asking` : t`Ask the model`);
    ask.firstElementChild?.setAttribute(
      'class',
      `fa-solid ${controller ? 'fa-spinner fa-spin' : 'fa-wand-magic-sparkles'}`,
    );
  }

  async function askForRepair(): Promise<void> {
    if (!isConnected()) return void (notice.textContent = t`No model is connected.`);
    const asked = editor.value;
    const question = attempt((engine) => engine.repairQuestion(app, asked));
    const controller = new AbortController();
    setAsking(controller);
    try {
      const answer = await askModel(question.text, question.tokens, controller.signal);
      if (controller.signal.aborted) return;
      const repaired = attempt((engine) => engine.readRepairAnswer(app, asked, answer));
      earlier.push(asked);
      setText(repaired);
    } catch (error) {
      if (error instanceof Refused) throw error;
      if (!controller.signal.aborted) notice.textContent = t`The model did not answer: ${causeOf(error)}`;
    } finally {
      if (asking === controller) setAsking(undefined);
    }
  }

  function stopAsking(): void {
    asking?.abort();
    setAsking(undefined);
  }

  function close(): void {
    applied = true;
    dialog.close();
    void dialog.closed.then(onApplied);
  }

  const ask = menuButton(
    t`Ask the model`,
    'wand-magic-sparkles',
    step(() => (asking ? stopAsking() : askForRepair())),
  );
  const undo = menuButton(
    t`Undo the answer`,
    'rotate-left',
    step(() => setText(earlier.pop() ?? editor.value)),
    { hidden: '' },
  );
  const apply = menuButton(
    t`Apply`,
    'check',
    step(() => applyRepair(app, editor.value, close)),
  );
  editor.addEventListener('input', () => {
    notice.textContent = '';
    clearTimeout(typing);
    typing = setTimeout(() => run(compare), TYPING_PAUSE_MS);
  });

  const inspection = attempt((engine) => engine.inspect(app));
  const content = h(
    'div',
    {},
    h('h3', { tabindex: '-1', autofocus: '' }, t`Repair`, details.title && h('bdi', {}, details.title)),
    h('p', { class: 'ember-reason' }, problems(inspection)[0]),
    editor,
    actions(
      ask,
      undo,
      menuButton(
        t`Preview`,
        'eye',
        step(() => preview.start(editor.value)),
      ),
      apply,
    ),
    hint(t`The model is sent this source and its errors, and nothing of the chat.`),
    notice,
    section(t`Changes`, diff.element),
    preview.element,
  );
  diff.show([]);
  const dialog = showDialog(
    t`Repair`,
    content,
    () => applied || editor.value === untouched || confirmed(t`Discard your changes?`, t`Discard`),
  );
  selectLine(editor, inspection.failingLine);
  void dialog.closed.then(() => {
    clearTimeout(typing);
    asking?.abort();
    preview.stop();
  });
}

function previewOf({ app }: AppDetails): { element: HTMLElement; start(text: string): void; stop(): void } {
  const stage = h('div');
  const element = section(
    t`Preview`,
    hint(t`It has no permissions here: it cannot send, save or reach the internet.`),
    stage,
  );
  element.hidden = true;
  let slot: number | undefined;
  const stop = (): void => {
    if (slot === undefined) return;
    withEngine((engine) => engine.stopPreview(app));
    dropSlot(slot);
    slot = undefined;
  };
  const start = (text: string): void => {
    stop();
    const place = h('div', { class: 'ember-preview' });
    stage.replaceChildren(place);
    const shown = (slot = addLooseSlot(place));
    element.hidden = true;
    attempt((engine) => engine.previewRepair(app, shown, text));
    element.hidden = false;
    element.scrollIntoView({ block: 'nearest' });
  };
  return { element, start, stop };
}

function diffListing(hunks: Hunk[]): HTMLElement {
  const tags = { same: 'span', removed: 'del', added: 'ins' } as const;
  const signs = { same: ' ', removed: '-', added: '+' };
  const pieces = hunks.map(({ change, line, lines }) =>
    h(
      tags[change],
      {},
      lines.map((text, index) => `${String(line + index).padStart(4)} ${signs[change]} ${text}`).join('\n'),
    ),
  );
  return h(
    'div',
    { class: 'ember-diff', role: 'group', 'aria-label': t`Changed lines`, tabindex: '0', translate: 'no' },
    h('pre', {}, ...pieces),
  );
}

/** The editor has no line numbers, so it opens at the failing line. */
function selectLine(editor: HTMLTextAreaElement, line: number | null): void {
  if (line === null) return;
  const lines = editor.value.split('\n');
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  editor.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  editor.scrollTop = (editor.scrollHeight * (line - 0.5)) / lines.length - editor.clientHeight / 2;
  // On a phone, focus would bring up a keyboard over the buttons.
  if (matchMedia('(pointer: fine)').matches) editor.focus({ preventScroll: true });
}
