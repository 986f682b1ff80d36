// Reads what an update starts from, and stores what it ends with.

import type { TableEdit, UpdateInputs, UpdateText } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import type { TaskHandlers } from '../../runtime';
import { reportChatValues } from './chat-values';
import { context, type Message } from '../api/context';
import { readInitialValues, withHarmlessMacros } from '../data/initial-values';
import { redrawMessage, setText, swipeOf } from './messages';
import { stayAtEnd } from '../page/scroll';
import { messageWithTag, rememberSwipe, reportStory, textNumberOf, textWithNumber } from './story';
import { isTable, type Table } from '../data/tables';
import { setSwipeTable, swipeAddress, swipeTables, swipeTags } from './variable-places';

export const storyTableTasks: TaskHandlers<'readUpdateInputs' | 'storeUpdate' | 'readTableKeys' | 'editTables'> = {
  async readUpdateInputs({ tag, text, oldText, base, oldBase, marker }): Promise<UpdateInputs> {
    const books = await readInitialValues(marker);
    const json = (tag: number | null): string => (tag === null ? '{}' : JSON.stringify(tableOf(...swipeWithTag(tag))));
    return {
      text: updateText(text),
      oldText: updateText(oldText),
      table: json(tag),
      base: json(base),
      // Its swipe may have been deleted, and its table with it.
      oldBase: json(oldBase !== null && findSwipe(oldBase) ? oldBase : null),
      sentAt: swipeAddress(...swipeWithTag(tag)).sentAt,
      books,
    };
  },
  storeUpdate({ table, text, newText }) {
    const [message, swipe] = swipeWithTag(table.tag);
    const index = context().chat.indexOf(message);
    if (index < 0 || textNumberOf(message, swipe) !== text) {
      setTimeout(() => reportStory(true));
      throw new Failure(phrase`the message has changed`);
    }
    edit(table);
    if (newText !== null && swipe === swipeOf(message)) {
      setText(message, newText);
      stayAtEnd();
      redrawMessage(index);
    } else if (newText !== null && message.swipes) message.swipes[swipe] = newText;
    reportChatValues();
    reportStory();
    return textNumberOf(message, swipe);
  },
  readTableKeys: ({ messages }) =>
    messages.flatMap((index) => {
      const message = context().chat[index];
      if (!message) return [];
      return Object.keys(swipeTables(message)).map((key) => {
        const members = Object.entries(tableOf(message, Number(key))).map(([name, value]): [string, unknown] => [
          name,
          value === true || null,
        ]);
        return [rememberSwipe(message, Number(key)), index, Object.fromEntries(members)];
      });
    }),
  editTables({ tables }) {
    tables.forEach(edit);
    reportChatValues();
    reportStory();
  },
};

function findSwipe(tag: number): [Message, number] | undefined {
  const message = messageWithTag(tag);
  const swipe = message ? swipeTags(message).indexOf(tag) : -1;
  return message && swipe >= 0 ? [message, swipe] : undefined;
}

function swipeWithTag(tag: number): [Message, number] {
  const found = findSwipe(tag);
  if (!found) throw new Failure(phrase`the swipe has been deleted`);
  return found;
}

function tableOf(message: Message, swipe: number): Table {
  const table = swipeTables(message)[swipe];
  return isTable(table) ? table : {};
}

function updateText(number: number): UpdateText {
  const stored = textWithNumber(number);
  return { stored, expanded: withHarmlessMacros(stored) };
}

function edit({ tag, remove, set }: TableEdit): void {
  const [message, swipe] = swipeWithTag(tag);
  const kept = Object.entries(tableOf(message, swipe)).filter(([key]) => !remove.includes(key));
  setSwipeTable(message, swipe, { ...Object.fromEntries(kept), ...(JSON.parse(set) as Table) });
}
