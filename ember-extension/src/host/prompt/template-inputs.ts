// Reads the chat for templates, and has their frame run them.

import { endRealm, endTemplateFrame, runInFrame } from '../../frames/templates';
import type { StoryReading, TemplateInputs } from '../../generated/protocol';
import { refresh } from '../../page/watch';
import { withEngine, type TaskHandlers } from '../../runtime';
import { tableKey, type Story } from '../../template-frame/envelope';
import { context, currentAvatar } from '../api/context';
import { roleOf, swipeOf } from '../chat/messages';
import { isMirrorBehind } from '../chat/mirror';
import { scopeTable, swipeAddress, swipeTable, swipeTables } from '../chat/variable-places';
import { lorebooksOf } from '../data/lorebooks';
import { hasMembers, tableText, type Table } from '../data/tables';
import { asPrompted } from './regex-scripts';

type Scope = 'message' | 'chat' | 'character' | 'preset' | 'global';

export const templateTasks: TaskHandlers<'readTemplateInputs' | 'runTemplates' | 'endTemplates'> = {
  readTemplateInputs: ({ message, since }) => readInputs(message ?? -1, since),
  runTemplates: ({ realm, pieceMs, run, story }) => runInFrame(realm, pieceMs, run, readStory(story)),
  endTemplates: ({ realm }) => (realm === null ? endTemplateFrame() : endRealm(realm)),
};

/** Each scope as JSON text. A message without variables has those of the nearest one before it. */
export function variablesAt(message: number): Record<Scope, string> {
  const helper = context().chatCompletionSettings.extensions?.['tavern_helper'];
  // Earlier versions of Tavern Helper stored its object as a list of pairs.
  const preset = Array.isArray(helper) ? Object.fromEntries<unknown>(helper) : (helper as Table | undefined);
  return {
    message: tableText(tableAt(message)),
    chat: tableText(scopeTable('chat')),
    character: tableText(scopeTable('character')),
    preset: tableText(preset?.['variables']),
    global: tableText(scopeTable('global')),
  };
}

function readInputs(index: number, since: number | null): TemplateInputs {
  const { chat } = context();
  const layers = since === null ? [] : chat.slice(since, index + 1).map((message) => swipeTable(message));
  return {
    ...variablesAt(index),
    ...(since !== null && { message: JSON.stringify(layers.reduce((all, each) => ({ ...all, ...each }), {})) }),
    own: tableText(chat[index] && swipeTable(chat[index])),
    swipe: chat[index] ? swipeAddress(chat[index]) : null,
    globalKeys: Object.keys(Object(scopeTable('global')) as object),
    seed: Math.floor(Math.random() * 2 ** 32),
  };
}

/** The variables of that swipe if it has any, or else those that hold at the message. */
function tableAt(index: number, swipe?: number): unknown {
  const { chat } = context();
  if (swipe !== undefined && chat[index]) {
    const table = swipeTables(chat[index])[swipe];
    return hasMembers(table) ? table : tableAt(index - 1);
  }
  if (isMirrorBehind()) refresh();
  const message = index < 0 ? undefined : chat[withEngine((engine) => engine.tableAt(index)) ?? -1];
  return message ? swipeTables(message)[swipeOf(message)] : {};
}

function readStory({ generation, length, messages, tables }: StoryReading): Story {
  const { name1, name2, groupId, getCurrentChatId, powerUserSettings, substituteParams } = context();
  const chat = context().chat.slice(0, length);
  const roles = chat.map((message) => (message.is_system ? 'system' : roleOf(message)));
  const books = lorebooksOf(currentAvatar());
  const [user, character] = [roles.lastIndexOf('user'), roles.lastIndexOf('assistant')];
  const withNames = (text: string): string =>
    text.replace(/\{\{(user|char)\}\}/gi, (_, name: string) => (name.toLowerCase() === 'user' ? name1 : name2));
  const last = chat.slice(Math.max(chat.length - messages, 0));
  return {
    constants: {
      userName: name1,
      charName: name2,
      assistantName: name2,
      charLoreBook: books.primary,
      chatLoreBook: books.chat,
      userLoreBook: powerUserSettings.persona_description_lorebook ?? null,
      chatId: getCurrentChatId() ?? null,
      groupId,
      lastMessageId: chat.length - 1,
      lastUserMessageId: user,
      lastUserMessage: chat[user]?.mes ?? '',
      lastCharMessageId: character,
      lastCharMessage: chat[character]?.mes ?? '',
      generateType: generation,
      model: substituteParams('{{model}}'),
    },
    roles,
    texts: last.map((message, index) => withNames(asPrompted(message, last.length - index - 1))),
    tables: Object.fromEntries(
      tables.map(([index, swipe]) => [tableKey(index, swipe), tableAt(index, swipe ?? undefined)]),
    ),
  };
}
