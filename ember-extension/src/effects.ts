// Performs what the runtime decided. Outcomes go back as events.

import { finishCall, frameOf, mountFrame, unmountFrame } from './frames/live';
import type { Effect, Event, JsonValue, Outcome, TaskId } from './generated/protocol';
import { hostState } from './host/chat/busy';
import { workOnChatFile } from './host/chat/chat-saves';
import { forgetChat } from './host/chat/held-chats';
import { redrawMessage } from './host/chat/messages';
import { markWithKey } from './host/chat/mirror';
import { storeInChat } from './host/chat/open-chat';
import { holdingPlace } from './host/page/reading-place';
import { keepingEnd, watchScrolling } from './host/page/scroll';
import { copyOptions } from './host/data/settings';
import { deleteUserFile } from './host/data/user-files';
import { addToJournal, refileJournal, trimJournal } from './io/journal';
import { recordRunningApps, recordUnguardedApps } from './io/running-apps';
import { filesFor } from './io/vendor-files';
import { workOnFile } from './own-files';
import { replaceCardSlots, showBlock, slotOf } from './page/slots';
import { startOver } from './page/watch';
import { causeOf } from './phrase';
import { send, sendLater } from './runtime';
import { performTask } from './tasks';
import { warn } from './ui/warnings';

const isReaderAway = watchScrolling();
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
  const resized = effects.flatMap((effect) =>
    'slot' in effect && effect.kind !== 'showBar' ? (slotOf(effect.slot)?.element ?? []) : [],
  );
  if (resized.length === 0) all();
  else if (cause.kind !== 'page') keepingEnd(all, resized);
  // The host does the scrolling for a new message, and for earlier ones that have no height yet.
  else if (isReaderAway()) holdingPlace(resized, all);
  else all();
}

function performOne(effect: Effect): void {
  switch (effect.kind) {
    case 'show':
      return showBlock(effect.slot, effect.view);
    case 'showCards':
      return replaceCardSlots(effect.cards);
    case 'mount':
      return mountFrame(effect, filesFor(effect.start.page.libraries));
    case 'unmount':
      return unmountFrame(effect.frame);
    case 'resize':
      return slotOf(effect.slot)?.view?.resize(effect.height);
    case 'showBar':
      return slotOf(effect.slot)?.view?.showBarBriefly();
    case 'tell':
      return frameOf(effect.frame)?.tell(effect.event);
    case 'redraw':
      return redrawMessage(effect.message);
    case 'mark':
      return markWithKey(effect);
    case 'resolve':
    case 'reject':
      return finishCall(effect);
    case 'act':
    case 'query':
      return runTask(effect.task, () => performTask(effect.work));
    case 'journal':
      return runTask(effect.task, () => addToJournal(effect.chat, effect.lines));
    case 'trimJournal':
      return trimJournal(effect.chat, effect.lines);
    case 'refileJournal':
      return refileJournal(effect.from, effect.to);
    case 'storeInChat':
      return storeInChat(effect);
    case 'chatFile':
      return runTask(effect.task, () => workOnChatFile(effect));
    case 'forgetChat':
      return forgetChat(effect.instance);
    case 'file':
      return runTask(effect.task, () => workOnFile(effect));
    case 'deleteFile':
      // A file that stays behind only takes room.
      return void deleteUserFile(effect.name).catch(() => undefined);
    case 'copyOptions':
      return copyOptions(effect);
    case 'startOver':
      return queueMicrotask(startOver);
    case 'recordRunningApps':
      return recordRunningApps(effect);
    case 'recordUnguardedApps':
      return recordUnguardedApps(effect.digests);
    case 'warn':
      return warn(effect.warning);
    case 'wakeAt':
      clearTimeout(timer);
      timer = setTimeout(() => send({ kind: 'timer' }), effect.at - Date.now() + 1);
      return;
    default:
      throw new Error(`Unhandled effect: ${JSON.stringify(effect satisfies never)}`);
  }
}

/** Work that needs no wait is reported before the page can change. */
function runTask(task: TaskId, work: () => unknown): void {
  const reply = sendLater();
  const end = (outcome: Outcome): void => reply({ kind: 'done', task, outcome, host: hostState() });
  const succeed = (value: unknown): void => end({ kind: 'ok', value: (value ?? null) as JsonValue });
  const fail = (error: unknown): void => end({ kind: 'failed', message: causeOf(error) });
  try {
    const result = work();
    if (result instanceof Promise) result.then(succeed, fail);
    else succeed(result);
  } catch (error) {
    fail(error);
  }
}
