// Performs what the runtime decided. Outcomes go back as events.

import { receiveReport } from './errands';
import { bodyOf, finishCall, frameOf, holdResponse, mountFrame, unmountFrame } from './frames/live';
import type { CallId, Effect, Event, Outcome } from './generated/protocol';
import { performHelperTask } from './host/helper';
import { markMessage, redrawMessage } from './host/messages';
import { storeEntry, trimJournal } from './host/open-chat';
import { setPrompts } from './host/prompts';
import { followReply, keepingEnd } from './host/scroll';
import { saveSettings } from './host/settings';
import { generate, hostState, sendMessage } from './host/turns';
import { copyText } from './host/widgets';
import { download } from './io/download';
import { abortFetch, brokeredFetch } from './io/fetch';
import { filesFor, loadFile } from './io/libraries';
import { recordSuspects } from './io/suspects';
import { showCard, slotOf } from './page/slots';
import { send } from './runtime';
import { leaveFullScreen } from './ui/card';
import { warn } from './ui/warnings';

let timer: number | undefined;

export function perform(effects: Effect[], cause: Event): void {
  const all = (): void => {
    for (const effect of effects) {
      try {
        performOne(effect);
      } catch (error) {
        console.error(`Ember could not perform "${effect.kind}".`, error);
      }
    }
  };
  // When the page itself has changed, the host does the scrolling.
  const changesHeight = cause.kind !== 'page' && effects.some(({ kind }) => ['show', 'resize', 'mount'].includes(kind));
  if (changesHeight) keepingEnd(all);
  else all();
}

function performOne(effect: Effect): void {
  switch (effect.kind) {
    case 'show':
      return showCard(effect.slot, effect.card);
    case 'mount':
      return mountFrame(effect, filesFor(effect.start.page.libraries));
    case 'unmount':
      return unmountFrame(effect.frame);
    case 'resize':
      return slotOf(effect.slot)?.view?.resize(effect.height);
    case 'tell':
      return frameOf(effect.frame)?.tell(effect.news);
    case 'redraw':
      return redrawMessage(effect.message);
    case 'mark':
      return markMessage(effect.message, effect.mark);
    case 'resolve':
    case 'reject':
      return finishCall(effect);
    case 'prompts':
      return setPrompts(effect.prompts);
    case 'sendMessage':
      leaveFullScreen();
      followReply();
      return report(effect.call, sendMessage(effect.text));
    case 'generate':
      leaveFullScreen();
      followReply();
      return report(effect.call, generate());
    case 'fetch':
      return report(
        effect.call,
        brokeredFetch(effect, bodyOf(effect.call), {
          received: (bytes) => send({ kind: 'received', call: effect.call, bytes }),
          completed: (response) => holdResponse(effect.call, response),
        }),
      );
    case 'abortFetch':
      return abortFetch(effect.call);
    case 'copy':
      return report(effect.call, copyText(effect.text));
    case 'saveFile':
      download(effect.name, bodyOf(effect.call) ?? '');
      return report(effect.call, Promise.resolve());
    case 'store':
      return report(effect.call, storeEntry(effect));
    case 'trimJournal':
      return report(null, trimJournal(effect.keys));
    case 'saveSettings':
      return saveSettings(effect);
    case 'loadFile':
      return void loadFile(effect).then((outcome) => send({ kind: 'fileLoaded', file: effect.file, outcome }));
    case 'watch':
      return recordSuspects(effect);
    case 'warn':
      return warn(effect.warning);
    case 'helper':
      return report('call' in effect.task ? effect.task.call : null, performHelperTask(effect.task) ?? Promise.resolve());
    case 'report':
      return receiveReport(effect.report);
    case 'wakeAt':
      clearTimeout(timer);
      timer = setTimeout(() => send({ kind: 'timer' }), effect.at - Date.now() + 1);
      return;
    default:
      throw new Error(`Unhandled effect: ${JSON.stringify(effect satisfies never)}`);
  }
}

/** Tells the runtime how the work for a call ended. */
function report(call: CallId | null, work: Promise<Outcome | void>): void {
  const done = (outcome: Outcome): void => {
    if (call !== null) send({ kind: 'done', call, outcome, host: hostState() });
    else if (outcome.kind === 'failed') console.warn('Ember could not update its journal.', outcome.message);
  };
  work.then(
    (outcome) => done(outcome ?? { kind: 'ok' }),
    (error: unknown) => done({ kind: 'failed', message: error instanceof Error ? error.message : String(error) }),
  );
}
