// The Inspector: what an app is, what it has done, and the ways out of the chat.

import { run } from '../../errands';
import type { AppTask, Opened, Report, SlotId } from '../../generated/protocol';
import { indexOf } from '../../host/messages';
import { rewriteMessage, written } from '../../host/rewrite';
import { hostState } from '../../host/turns';
import { copyText, showDialog, t, toast } from '../../host/widgets';
import { download } from '../../io/download';
import { slotOf } from '../../page/slots';
import { refresh } from '../../page/watch';
import { actions, hint, menuButton, whileShown } from '../controls';
import { h } from '../dom';
import { addedWords, expect, obstacleWords } from '../reports';
import { findings } from './findings';
import { openRepair, repairTask } from './repair';

export function openInspector(slot: SlotId): void {
  const opened = open(slot);
  if (!opened) return;
  const task = (task: AppTask): Report | undefined => run({ kind: 'app', app: opened.app, task });

  const gone = h('p', { class: 'ember-reason', role: 'alert' });
  const view = findings(opened, (key) => {
    expect('done', run({ kind: 'revoke', app: opened.app, key, host: hostState() }));
    update();
  });
  function update(): void {
    const report = task('inspect');
    if (report?.kind === 'inspection') view.show(report.inspection);
    else gone.textContent ||= t`This app's message has changed, or its chat has closed. What follows is out of date.`;
  }

  const buttons = actions(
    menuButton(t`Restart`, 'rotate-right', () => {
      expect('done', task('restart'));
      update();
    }),
    !opened.unrepairable && menuButton(t`Repair`, 'wrench', () => openRepair(opened, () => dialog.close())),
    opened.repaired && menuButton(t`Roll back`, 'clock-rotate-left', () => void (rollBack(opened) && dialog.close())),
    menuButton(t`Save to library`, 'bookmark', () => {
      const added = expect('added', task('save'));
      if (added) toast('success', addedWords(added));
    }),
    menuButton(t`Export`, 'file-export', () => {
      const file = expect('file', task('export'));
      if (file) download(file.name, file.text);
    }),
    menuButton(t`Copy fence`, 'copy', () => {
      const fence = expect('text', task('fence'));
      if (fence) void copy(fence.text);
    }),
  );
  const heading = h('h3', { tabindex: '-1', autofocus: '' }, t`Inspector`, opened.title && h('bdi', {}, opened.title));
  const content = h('div', {}, heading, gone, buttons, opened.unrepairable && hint(obstacleWords(opened.unrepairable)), view.element);
  update();
  const dialog = showDialog(t`Inspector`, content);
  whileShown(content, update);
}

/** The short way from a failed app's card. */
export function repairAt(slot: SlotId): void {
  const opened = open(slot);
  if (opened?.unrepairable) toast('info', obstacleWords(opened.unrepairable), { timeOut: 10_000 });
  else if (opened) openRepair(opened);
}

function open(slot: SlotId): Opened | undefined {
  refresh();
  const element = slotOf(slot)?.element;
  return element && expect('opened', run({ kind: 'open', slot, message: written(indexOf(element)) }))?.opened;
}

function rollBack(opened: Opened): boolean {
  const { index, report } = repairTask(opened, 'rollBack');
  const rewrite = expect('rewrite', report);
  if (rewrite) void rewriteMessage(index, rewrite).then(() => toast('success', t`The repair was rolled back.`));
  return rewrite !== undefined;
}

async function copy(text: string): Promise<void> {
  try {
    await copyText(text);
    toast('success', t`The fence is on the clipboard.`);
  } catch {
    toast('error', t`The browser did not let Ember copy. Export the app instead.`);
  }
}
