// Lets the runtime fill in the variable macros of a finished prompt.

import { report, type TaskHandlers } from '../../runtime';
import { context, onHostEvent } from '../api/context';
import { swipeOf } from '../chat/messages';
import { hasMembers, isTable, type Table } from '../data/tables';
import { scopeTable, swipeTables } from '../chat/variable-places';

/** The parts of the prompt that is being filled in, each as its holder and its key. */
let parts: [Table, string][] = [];

export const promptTextTasks: TaskHandlers<'replacePromptTexts'> = {
  replacePromptTexts({ texts }) {
    for (const [index, text] of texts) {
      const [holder, key] = parts[index] ?? [];
      if (holder && key) holder[key] = text;
    }
  },
};

export function watchPromptTexts(): void {
  onHostEvent('GENERATE_AFTER_DATA', (data: unknown, dryRun: boolean) => dryRun || fillInPrompt(data));
}

/** `data` has a `prompt` that is a text or a list of messages, or else an `input`. */
function fillInPrompt(data: unknown): void {
  parts = textsIn(data);
  const tables = context().chat.map((message) => swipeTables(message)[swipeOf(message)]);
  const message = tables.findLast(hasMembers);
  const json = (table: unknown): string => JSON.stringify(table ?? {});
  report({
    kind: 'promptTexts',
    texts: parts.map(([holder, key]) => holder[key] as string),
    tables: {
      message: json(message),
      chat: json(scopeTable('chat')),
      character: json(scopeTable('character')),
      global: json(scopeTable('global')),
    },
  });
}

function textsIn(holder: unknown): [Table, string][] {
  if (Array.isArray(holder)) return holder.flatMap(textsIn);
  if (!isTable(holder)) return [];
  return ['prompt', 'input', 'content', 'text'].flatMap((key): [Table, string][] =>
    typeof holder[key] === 'string' ? [[holder, key]] : textsIn(holder[key]),
  );
}
