// Reads what an update starts from, and stores what it ends with.

import type { SwipePlace, UpdateInputs } from '../../generated/protocol';
import { refresh } from '../../page/watch';
import { Failure, phrase } from '../../phrase';
import type { TaskHandlers } from '../../runtime';
import { context, type Message } from '../api/context';
import { readInitialValues } from '../data/initial-values';
import type { Table } from '../data/tables';
import { stayAtEnd } from '../page/scroll';
import { reportChatValues } from './chat-values';
import { markSwipe, redrawMessage, revisionOf, setText, swipeOf } from './messages';
import { hasTableRevision, messageWithKey, noteStored } from './mirror';
import { chatHasChanged } from './open-chat';
import { setSwipeTable, swipeTable } from './variable-places';

export const storyTableTasks: TaskHandlers<'readSwipeVariables' | 'readUpdateInputs' | 'storeTable' | 'storeText'> = {
  readSwipeVariables: ({ place }) => JSON.stringify(swipeTable(messageAt(place, true), place.swipe)),
  async readUpdateInputs({ place, marker }): Promise<UpdateInputs> {
    const books = await readInitialValues(marker);
    if (!place) return { text: '', variables: '{}', books };
    const message = messageAt(place, false);
    const text = place.swipe === swipeOf(message) ? message.mes : message.swipes?.[place.swipe];
    return { text: String(text ?? ''), variables: JSON.stringify(swipeTable(message, place.swipe)), books };
  },
  storeTable({ place, remove, set, mark }) {
    const message = messageAt(place, true);
    const kept = Object.entries(swipeTable(message, place.swipe)).filter(([key]) => !remove.includes(key));
    setSwipeTable(message, place.swipe, { ...Object.fromEntries(kept), ...(JSON.parse(set) as Table) });
    if (mark) markSwipe(message, place.swipe, mark);
    noteStored(message, 'table');
    refresh();
    reportChatValues();
  },
  storeText({ place, text }) {
    const message = messageAt(place, false);
    setText(message, text);
    noteStored(message, 'text');
    stayAtEnd();
    redrawMessage(context().chat.indexOf(message));
    refresh();
    reportChatValues();
  },
};

/** Throws unless the message is as the mirror had it, and then brings that up to date. */
function messageAt({ message: key, revision, tableRevision }: SwipePlace, withTable: boolean): Message {
  const message = chatHasChanged() ? undefined : messageWithKey(key);
  const isSame = message && revisionOf(message) === revision && context().chat.includes(message);
  if (isSame && (!withTable || hasTableRevision(message, tableRevision))) return message;
  refresh();
  throw new Failure(phrase`the message has changed`);
}
