// The Inspector: what an app is, what it has done, and the ways out of the chat.

import type { AppDetails, SlotId } from '../../generated/protocol';
import { indexOf } from '../../host/chat/messages';
import { storedMessage } from '../../host/chat/rewrite';
import { copyText, showDialog, t, toast } from '../../host/api/widgets';
import { download } from '../../io/download';
import { slotOf } from '../../page/slots';
import { refresh } from '../../page/watch';
import { attempt, encode, Refused } from '../../runtime';
import { addSavedApp } from '../../saved-apps';
import { actions, hint, menuButton, whileShown } from '../controls';
import { h } from '../dom';
import { addedWords, errorWords, reportingFailure } from '../words';
import { findings } from './findings';
import { openRepair } from './repair';
import { rollBack } from './rewrites';
import { openTemplates } from './templates';

export function openInspector(slot: SlotId): void {
  reportingFailure(() => showInspector(detailsAt(slot)))();
}

/** The short way from a failed app. */
export function repairAt(slot: SlotId): void {
  reportingFailure(() => {
    const details = detailsAt(slot);
    if (details.unrepairable) toast('info', errorWords(details.unrepairable), { timeOut: 10_000 });
    else openRepair(details);
  })();
}

function showInspector(details: AppDetails): void {
  const { app } = details;
  const gone = h('p', { class: 'ember-reason', role: 'alert' });
  const action = (work: () => unknown): (() => void) =>
    reportingFailure(async () => {
      await work();
      update();
    });
  const view = findings(details, (wanted) =>
    action(() => attempt((engine) => engine.revokeForApp(app, encode(wanted))))(),
  );
  function update(): void {
    try {
      view.show(attempt((engine) => engine.inspect(app)));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      gone.textContent ||= t`This app's message has changed, or its chat has closed. What follows is out of date.`;
    }
  }

  const exported = (): { name: string; text: string } => attempt((engine) => engine.exportApp(app));
  const buttons = actions(
    menuButton(
      t`Restart`,
      'rotate-right',
      action(() => attempt((engine) => engine.restartApp(app))),
    ),
    !details.unrepairable &&
      menuButton(
        t`Repair`,
        'wrench',
        reportingFailure(() => openRepair(details, () => dialog.close())),
      ),
    details.earlierSource !== null &&
      menuButton(
        t`Roll back`,
        'clock-rotate-left',
        reportingFailure(() => rollBack(app, () => dialog.close())),
      ),
    menuButton(
      t`Save to library`,
      'bookmark',
      action(async () => toast('success', addedWords(await addSavedApp(new Blob([exported().text]))))),
    ),
    menuButton(
      t`Export`,
      'file-export',
      action(() => download(exported().name, exported().text)),
    ),
    menuButton(
      t`Copy fence`,
      'copy',
      action(() => copy(attempt((engine) => engine.fenceOfApp(app)))),
    ),
    menuButton(t`Inspect templates`, 'code', openTemplates),
  );
  const heading = h(
    'h3',
    { tabindex: '-1', autofocus: '' },
    t`Inspector`,
    details.title && h('bdi', {}, details.title),
  );
  const content = h(
    'div',
    {},
    heading,
    gone,
    buttons,
    details.unrepairable && hint(errorWords(details.unrepairable)),
    view.element,
  );
  update();
  const dialog = showDialog(t`Inspector`, content);
  whileShown(content, update);
}

function detailsAt(slot: SlotId): AppDetails {
  refresh();
  const element = slotOf(slot)?.element;
  const message = storedMessage(element ? indexOf(element) : -1);
  return attempt((engine) => engine.openInspector(slot, encode(message)));
}

async function copy(text: string): Promise<void> {
  try {
    await copyText(text);
    toast('success', t`The fence is on the clipboard.`);
  } catch {
    toast('error', t`The browser did not let Ember copy. Export the app instead.`);
  }
}
