// Reads and replaces one table of variables.

import type { TableAddress } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import type { TaskHandlers } from '../../runtime';
import { reportChatValues } from './chat-values';
import { context, type Message } from '../api/context';
import { swipeOf } from './messages';
import { chatHasChanged } from './open-chat';
import { asTable, refill, tableText, type Table } from '../data/tables';
import { scopeTable, setSwipeTable, swipeAddress, swipeTable } from './variable-places';

export const variableTasks: TaskHandlers<'readTable' | 'writeTable'> = {
  readTable({ table }) {
    // First, so that somebody else's change is not taken for the one that follows.
    reportChatValues();
    if (chatHasChanged()) return new Promise(() => undefined);
    const [message, swipe] = table.of === 'message' ? findSwipe(table) : [];
    return tableText(message ? swipeTable(message, swipe) : scopeTable(table.of));
  },
  writeTable({ table, json }) {
    write(table, JSON.parse(json) as Table);
    reportChatValues();
  },
};

function write(table: TableAddress, members: Table): void {
  if (table.of === 'chat') context().chatMetadata.variables = refill(asTable(scopeTable('chat')), members);
  else setSwipeTable(...findSwipe(table), members);
}

/** A deletion may have moved the message up. */
function findSwipe({ index, swipe }: TableAddress): [Message, number] {
  const { chat } = context();
  const message = swipe
    ? chat.slice(0, index + 1).findLast((each) => swipeAddress(each, swipe.number).sentAt === swipe.sentAt)
    : chat[index];
  if (!message) throw new Failure(phrase`the message that these variables belong to has been deleted`);
  return [message, swipe?.number ?? swipeOf(message)];
}
