// The repair dialog: an editor, the model's help, a diff and a preview.

import { run } from '../../errands';
import type { Hunk, Opened, RepairTask, Report } from '../../generated/protocol';
import { askModel, isConnected } from '../../host/model';
import { rewriteMessage, written } from '../../host/rewrite';
import { confirmed, showDialog, t, toast } from '../../host/widgets';
import { addLooseSlot, dropSlot } from '../../page/slots';
import { refresh } from '../../page/watch';
import { actions, hint, menuButton, part, section } from '../controls';
import { h } from '../dom';
import { failureWords } from '../reports';
import { problems } from './findings';

const TYPING_PAUSE_MS = 250;

/** Runs a task on the message as it is now. Its position may have shifted since the dialog opened. */
export function repairTask({ app }: Opened, task: RepairTask, text = ''): { index: number; report: Report | undefined } {
  refresh();
  const now = run({ kind: 'app', app, task: 'inspect' });
  if (now?.kind !== 'inspection') return { index: -1, report: now };
  const index = now.inspection.message;
  return { index, report: run({ kind: 'repair', app, task, text, message: written(index) }) };
}

export function openRepair(opened: Opened, onApplied?: () => void): void {
  const editor = h('textarea', { class: 'text_pole ember-editor', 'aria-label': t`Source`, rows: '12', wrap: 'off', spellcheck: 'false', autocapitalize: 'off' });
  editor.value = opened.source;
  const untouched = editor.value;
  const notice = h('p', { class: 'ember-reason', role: 'alert' });
  const diff = part((hunks: Hunk[]) => [hunks.length > 0 ? diffListing(hunks) : hint(t`No changes yet.`)]);
  const preview = previewOf(opened, notice);
  let asking: AbortController | undefined;
  let typing: number | undefined;
  let applied = false;

  function attempt<Kind extends Report['kind']>(kind: Kind, task: RepairTask, text: string): (Extract<Report, { kind: Kind }> & { index: number }) | undefined {
    const { index, report } = repairTask(opened, task, text);
    if (report?.kind === kind) return { ...(report as Extract<Report, { kind: Kind }>), index };
    notice.textContent = failureWords(report);
    return undefined;
  }

  function compare(): void {
    const report = attempt('diff', 'compare', editor.value);
    if (report) diff.show(report.hunks);
  }

  function setAsking(controller: AbortController | undefined): void {
    asking = controller;
    editor.readOnly = apply.disabled = controller !== undefined;
    ask.lastChild?.replaceWith(controller ? t`Stop asking` : t`Ask the model`);
    ask.firstElementChild?.setAttribute('class', `fa-solid ${controller ? 'fa-spinner fa-spin' : 'fa-wand-magic-sparkles'}`);
  }

  async function askForRepair(): Promise<void> {
    notice.textContent = isConnected() ? '' : t`No model is connected.`;
    const question = isConnected() && attempt('question', 'ask', editor.value);
    if (!question) return;
    const controller = new AbortController();
    setAsking(controller);
    try {
      const answer = await askModel(question.text, question.tokens, controller.signal);
      const repaired = !controller.signal.aborted && attempt('text', 'readAnswer', answer);
      if (!repaired) return;
      editor.value = repaired.text;
      compare();
    } catch (error) {
      if (!controller.signal.aborted) notice.textContent = t`The model did not answer: ${error instanceof Error ? error.message : JSON.stringify(error)}`;
    } finally {
      if (asking === controller) setAsking(undefined);
    }
  }

  const ask = menuButton(t`Ask the model`, 'wand-magic-sparkles', () => {
    if (!asking) return void askForRepair();
    asking.abort();
    setAsking(undefined);
  });
  const apply = menuButton(t`Apply`, 'check', () => {
    const rewrite = attempt('rewrite', 'apply', editor.value);
    if (!rewrite) return;
    applied = true;
    dialog.close();
    void dialog.closed.then(onApplied);
    void rewriteMessage(rewrite.index, rewrite).then(() => toast('success', t`The repair was applied. The Inspector can roll it back.`));
  });
  editor.addEventListener('input', () => {
    notice.textContent = '';
    clearTimeout(typing);
    typing = setTimeout(compare, TYPING_PAUSE_MS);
  });

  const found = run({ kind: 'app', app: opened.app, task: 'inspect' });
  const inspection = found?.kind === 'inspection' ? found.inspection : undefined;
  const content = h(
    'div',
    {},
    h('h3', { tabindex: '-1', autofocus: '' }, t`Repair`, opened.title && h('bdi', {}, opened.title)),
    h('p', { class: 'ember-reason' }, inspection && problems(inspection)[0]),
    editor,
    actions(ask, menuButton(t`Preview`, 'eye', () => preview.start(editor.value)), apply),
    hint(t`The model is sent this source and its errors, and nothing of the chat.`),
    notice,
    section(t`Changes`, diff.element),
    preview.element,
  );
  diff.show([]);
  const dialog = showDialog(t`Repair`, content, () => applied || editor.value === untouched || confirmed(t`Discard your changes?`, t`Discard`));
  selectLine(editor, inspection?.failingLine ?? null);
  void dialog.closed.then(() => {
    clearTimeout(typing);
    asking?.abort();
    preview.stop();
  });
}

function previewOf({ app }: Opened, notice: HTMLElement): { element: HTMLElement; start(text: string): void; stop(): void } {
  const stage = h('div');
  const element = section(t`Preview`, hint(t`It has no permissions here: it cannot send, save or reach the internet.`), stage);
  element.hidden = true;
  let slot: number | undefined;
  const stop = (): void => {
    if (slot === undefined) return;
    run({ kind: 'preview', app, slot: null, text: '' });
    dropSlot(slot);
    slot = undefined;
  };
  const start = (text: string): void => {
    stop();
    const card = h('div', { class: 'ember-preview' });
    stage.replaceChildren(card);
    slot = addLooseSlot(card);
    const report = run({ kind: 'preview', app, slot, text });
    element.hidden = report?.kind !== 'done';
    notice.textContent = element.hidden ? failureWords(report) : '';
    element.scrollIntoView({ block: 'nearest' });
  };
  return { element, start, stop };
}

function diffListing(hunks: Hunk[]): HTMLElement {
  const tags = { same: 'span', removed: 'del', added: 'ins' } as const;
  const signs = { same: ' ', removed: '-', added: '+' };
  const pieces = hunks.map(({ change, line, lines }) =>
    h(tags[change], {}, lines.map((text, index) => `${String(line + index).padStart(4)} ${signs[change]} ${text}`).join('\n')),
  );
  return h('div', { class: 'ember-diff', role: 'group', 'aria-label': t`Changed lines`, tabindex: '0', translate: 'no' }, h('pre', {}, ...pieces));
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
