// Edits, adds and deletes messages for an app, and undoes that for the user.

import type { ChatChange, JsonValue, MessageFields, PreparedChatEdit, UndoRow } from '../../generated/protocol';
import { refresh } from '../../page/watch';
import { Failure, phrase } from '../../phrase';
import type { TaskHandlers } from '../../runtime';
import { explainUndoing, offerUndo } from '../../ui/undo';
import { compareChatFileWhenIdle, saveChat } from './chat-file';
import { keepWayBack, takeWayBack } from './chat-undo';
import { reportChatValues } from './chat-values';
import { rearrange, redrawHeading } from '../page/chat-view';
import { context, emitHostEvent, type Message } from '../api/context';
import { host } from '../api/modules';
import { duringMove } from '../page/during-move';
import { isStreaming } from '../page/streaming';
import { redrawMessage, setText, swipeOf } from './messages';
import { whileOpen } from './open-chat';
import { leftOut } from '../prompt/side-prompt';
import { swipeTables } from './variable-places';

type HostEvent = [name: string, ...args: unknown[]];

export const chatEditTasks: TaskHandlers<
  'prepareChatEdit' | 'changeChat' | 'leaveOutMessages' | 'showChatEdit' | 'undoChatEdit'
> = {
  async prepareChatEdit({ positions }): Promise<PreparedChatEdit> {
    leftOut.clear();
    const meant = positions.map((index) => {
      const message = context().chat[index];
      return message && !isStreaming(index) ? { index, message, swipe: swipeOf(message) } : undefined;
    });
    const file = await compareChatFileWhenIdle();
    const texts = meant.map((each) =>
      each && context().chat[each.index] === each.message && swipeOf(each.message) === each.swipe
        ? [each.message.mes, ...(each.message.swipes ?? [])].join('\n')
        : null,
    );
    return { file, texts: texts.every((text) => text !== null) ? texts : null };
  },
  changeChat({ change, own, held, announce, view }) {
    const { chat } = context();
    const ownMessage = chat[own ?? -1];
    const { step, rewritten, added } = apply(change);
    if (!step) return undefined;
    const drawn = rewritten.filter((message) => !held || message !== ownMessage);
    for (const message of drawn) redrawMessage(chat.indexOf(message));
    if (step.deleted.length > 0 || rewritten.some((message) => message !== ownMessage)) offerUndo(step);

    const events: HostEvent[] = step.deleted.length > 0 ? [['MESSAGE_DELETED', chat.length]] : [];
    for (const message of announce ? drawn : []) events.push(renderedEvent(message));
    for (const message of announce ? added : [])
      events.push(
        [message.is_user ? 'MESSAGE_SENT' : 'MESSAGE_RECEIVED', chat.indexOf(message), 'extension'],
        renderedEvent(message),
      );
    return duringMove(view, () => announceAndSave(events), false);
  },
  leaveOutMessages({ positions }) {
    for (const index of positions) leftOut.add(context().chat[index] as Message);
  },
  showChatEdit({ message: index }) {
    const message = context().chat[index];
    redrawMessage(index);
    return message && emitHostEvent(...renderedEvent(message));
  },
  undoChatEdit({ step }) {
    const undone = takeWayBack(step);
    if (!undone) return undefined;
    explainUndoing(undone.undoing);
    const { chat } = context();
    const events = undone.rewritten.map((message): HostEvent => ['MESSAGE_UPDATED', chat.indexOf(message)]);
    if (undone.undoing.removed.length > 0) events.push(['MESSAGE_DELETED', chat.length]);
    return announceAndSave(events);
  },
};

function apply({ edits, additions, insertBefore, deletions }: ChatChange): {
  step: UndoRow | undefined;
  rewritten: Message[];
  added: Message[];
} {
  const { chat } = context();
  const before = [...chat];
  const copy = (index: number): Message => JSON.parse(JSON.stringify(chat[index])) as Message;
  const earlier = new Map(edits.map(([index]) => [chat[index] as Message, copy(index)]));
  for (const [index, fields] of edits) {
    edit(chat[index] as Message, fields, index);
    redrawHeading(index);
  }
  const gone = new Set(deletions.map((index) => chat[index]));
  const added = additions.map(newMessage);
  if (added.length + gone.size > 0)
    rearrange((chat) => {
      const all = chat.toSpliced(insertBefore ?? chat.length, 0, ...added);
      chat.splice(0, chat.length, ...all.filter((message) => !gone.has(message)));
    });
  host.refreshSwipeButtons(true);
  const rewritten = [...earlier]
    .filter(([now, was]) => !gone.has(now) && (now.mes !== was.mes || swipeOf(now) !== swipeOf(was)))
    .map(([now]) => now);
  return { step: keepWayBack(before, earlier), rewritten, added };
}

/** `index` is needed only for a change of swipe. */
function edit(message: Message, fields: MessageFields, index = -1): void {
  if (fields.writtenSwipe !== null && fields.writtenSwipe !== swipeOf(message))
    return edit(message, forOtherSwipe(message, fields, fields.writtenSwipe, index), index);
  const { text, variables, name, role, hidden, swipe, swipes, swipeVariables } = fields;
  if (swipes || (swipe !== null && swipe !== swipeOf(message))) {
    host.syncMesToSwipe(index);
    const { mes, send_date, extra, swipe_info: info } = message;
    message.swipes = swipes ?? message.swipes ?? [mes];
    message.swipe_info = message.swipes.map(
      (_, each) => info?.[each] ?? { send_date, extra: each === swipeOf(message) ? { ...extra } : {} },
    );
    host.syncSwipeToMes(index, Math.min(swipe ?? swipeOf(message), message.swipes.length - 1));
  }
  if (text !== null && text !== message.mes) {
    setText(message, text);
    // A translation would go on showing the old text.
    delete message.extra?.['display_text'];
  }
  if (swipeVariables) message.variables = swipeVariables;
  if (variables) {
    const tables = swipeTables(message);
    const length = Math.max(message.swipes?.length ?? 1, swipeOf(message) + 1);
    message.variables = Array.from({ length }, (_, each) =>
      each === swipeOf(message) ? variables : (tables[each] ?? {}),
    );
  }
  if (name !== null) message.name = name;
  if (hidden !== null && hidden !== Boolean(message.is_system)) message.is_system = hidden;
  if (role !== null) {
    message.is_user = role === 'user';
    if (role === 'system') (message.extra ??= {})['type'] = 'narrator';
    else if (message.extra?.['type'] === 'narrator') delete message.extra['type'];
  }
}

/** The same change, as one to the lists of all swipes. */
function forOtherSwipe(message: Message, fields: MessageFields, written: number, index: number): MessageFields {
  host.syncMesToSwipe(index);
  const [texts, tables] = [message.swipes ?? [message.mes], swipeTables(message)];
  const length = Math.max(texts.length, written + 1);
  const withOwn = <Part>(own: Part | null, others: (each: number) => Part): Part[] =>
    Array.from({ length }, (_, each) => (each === written && own !== null ? own : others(each)));
  return {
    ...fields,
    text: null,
    variables: null,
    writtenSwipe: null,
    swipes: withOwn(fields.text, (each) => texts[each] ?? ''),
    swipeVariables:
      fields.variables === null
        ? null
        : withOwn<JsonValue>(fields.variables, (each) => (tables[each] ?? {}) as JsonValue),
  };
}

function newMessage(fields: MessageFields): Message {
  const { chat, name1, name2, groupId, powerUserSettings, getThumbnailUrl } = context();
  const message: Message = {
    name: { user: name1, assistant: name2, system: 'System' }[fields.role ?? 'system'],
    is_user: false,
    is_system: false,
    send_date: host.getMessageTimeStamp(),
    mes: '',
    extra: {},
  };
  if (fields.role === 'system') message.force_avatar = host.system_avatar;
  if (fields.role === 'user' && host.user_avatar in powerUserSettings.personas)
    message.force_avatar = getThumbnailUrl('persona', host.user_avatar);
  if (fields.role === 'assistant' && groupId) {
    // No member is selected between replies, so it is the one with this name, or who spoke last.
    const speaker = chat.findLast(({ name, original_avatar: avatar }) => avatar && name === (fields.name ?? name));
    const { name, force_avatar, original_avatar } = speaker ?? message;
    Object.assign(message, { name, force_avatar, original_avatar });
  }
  edit(message, fields);
  return message;
}

function renderedEvent(message: Message): HostEvent {
  return [message.is_user ? 'USER_MESSAGE_RENDERED' : 'CHARACTER_MESSAGE_RENDERED', context().chat.indexOf(message)];
}

async function announceAndSave(events: HostEvent[]): Promise<void> {
  const isStillOpen = whileOpen();
  // The host replaces the greeting of an untouched chat whenever its character is saved.
  context().chatMetadata.tainted = true;
  refresh();
  reportChatValues();
  for (const event of events) if (isStillOpen()) await emitHostEvent(...event);
  if (!isStillOpen()) throw new Failure(phrase`the chat closed first`);
  refresh();
  await saveChat();
}
