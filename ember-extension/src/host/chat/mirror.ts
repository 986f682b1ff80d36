// Tells the runtime's mirror what has changed in the chat, and finds the messages that it names.

import type { ChatDelta, Effect, MessageFacts, SwipeFacts, TextChange } from '../../generated/protocol';
import { chatElement, context, markIn, type Extra, type Message } from '../api/context';
import { host } from '../api/modules';
import { isTable } from '../data/tables';
import { isMvuInHelper } from '../neighbours/tavern-helper';
import { extraOf, indexOf, markSwipe, revisionOf, swipeCount, swipeOf } from './messages';
import { setSwipeTable, swipeTables } from './variable-places';

/** A message as the mirror has it. */
interface Told {
  key: number;
  /** All that its facts were made from. */
  from: unknown[];
  swipe: number;
  /** As it was before the player or the model began to change it. */
  text: string;
  /** The swipe that has this text. None until the message has been seen finished. */
  textSwipe?: number;
  table: unknown;
  tableRevision: number;
  /** The swipe that the host has announced as new. */
  arrived?: number;
  /** Who is changing its text, if that can change its commands. */
  writer?: 'player' | 'model';
  /** The player has confirmed an edit, though the editor may still be in the page. */
  isEditDone?: boolean;
  /** What the editor held then. The host stores that with its macros expanded, and so with new dice. */
  typed?: string;
  /** The `extra` of a deleted swipe, which the message goes on showing for a moment. */
  leftOver?: Extra;
}

let order: Message[] = [];
let told = new WeakMap<Message, Told>();
const byKey = new Map<number, Message>();
/** What the mirror of the next chat to open is to hear of a message. */
const carriedOver = new WeakMap<Message, Partial<Told>>();
let lastKey = 0;
let version = 0;
let isRearranged = false;

/** The next delta adds the whole chat. */
export function forgetMirror(): void {
  [order, told] = [[], new WeakMap()];
  byKey.clear();
}

export function takeDelta(): ChatDelta {
  const { chat } = context();
  let [start, end] = [0, 0];
  const shorter = Math.min(chat.length, order.length);
  while (start < shorter && chat[start] === order[start]) start++;
  while (end < shorter - start && chat.at(-1 - end) === order.at(-1 - end)) end++;
  const [removed, added] = [order.slice(start, order.length - end), chat.slice(start, chat.length - end)];
  // One that comes back, as after a move, is described again.
  for (const message of removed) byKey.delete(Object.assign(toldOf(message), { from: [] }).key);
  for (const message of added) byKey.set(toldOf(message).key, message);
  if (removed.length + added.length > 0) order = [...chat];

  const [messages, rewrites]: [MessageFacts[], TextChange[]] = [[], []];
  const editor = openEditor();
  const [edited, last] = [editor && chat[indexOf(editor)], chat.at(-1)];
  for (const message of chat) {
    const known = toldOf(message);
    const isUnfinished = message === last && isBeingWritten(message, known);
    if (message === edited || known.isEditDone) known.writer = 'player';
    else if (isUnfinished || (message === last && host.isGenerating())) known.writer ??= 'model';
    if (!isUnfinished && (message !== edited || known.isEditDone)) rewrites.push(...textChange(message, known));
    if (hasChanged(message, known, isUnfinished)) messages.push(describe(message, known, isUnfinished));
  }
  if (removed.length + messages.length > 0) version++;
  const keys = added.map((message) => toldOf(message).key);
  const isByApp = isRearranged;
  isRearranged = false;
  return { start, removed: removed.length, added: keys, isByApp, messages, rewrites, hasOtherUpdater: isMvuInHelper() };
}

/** Whether the mirror lacks something that the values for frames are read beside. */
export function isMirrorBehind(): boolean {
  const { chat } = context();
  const isBehind = (message: Message, index: number): boolean => {
    const { swipe, table, from } = toldOf(message);
    return (
      message !== order[index] ||
      from[0] !== message.is_system ||
      swipe !== swipeOf(message) ||
      table !== swipeTables(message)[swipe]
    );
  };
  return chat.length !== order.length || chat.some(isBehind);
}

/** Changes with each delta that says anything. */
export function mirrorVersion(): number {
  return version;
}

export function messageWithKey(key: number): Message | undefined {
  return byKey.get(key);
}

export function markWithKey({ message: key, swipe, mark }: Extract<Effect, { kind: 'mark' }>): void {
  const message = byKey.get(key);
  if (message) markSwipe(message, swipe, mark);
}

export function keyOf(message: Message): number {
  return toldOf(message).key;
}

/** Whether nobody has replaced the selected swipe's variables since this revision of them. */
export function hasTableRevision(message: Message, revision: number): boolean {
  const { table, tableRevision } = toldOf(message);
  return tableRevision === revision && table === swipeTables(message)[swipeOf(message)];
}

/** The updater has changed the message itself, so that is no news. */
export function noteStored(message: Message, what: 'text' | 'table'): void {
  const stored = { text: message.mes, table: swipeTables(message)[swipeOf(message)] };
  Object.assign(toldOf(message), { [what]: stored[what], from: [] });
}

/** Ember itself has added or removed messages. */
export function noteRearranged(): void {
  isRearranged = true;
}

export function noteArrived(message: Message): void {
  Object.assign(toldOf(message), { arrived: swipeOf(message), from: [] });
}

/**
 * This tab's message, or its edit of the one with the `old` text, goes into a newer copy of the chat.
 * That copy's record knows nothing of it.
 */
export function noteCarriedOver(message: Message, old?: string): void {
  const swipe = swipeOf(message);
  // A sealed table was made from the old record, and would pass for a checkpoint if it were saved.
  if (old === undefined && markIn(extraOf(message, swipe))?.seal) setSwipeTable(message, swipe, {});
  carriedOver.set(message, old === undefined ? { arrived: swipe } : { text: old, textSwipe: swipe, writer: 'player' });
}

export function noteEdited(message: Message): void {
  const editor = openEditor();
  const typed = editor && context().chat[indexOf(editor)] === message ? editor.value : undefined;
  Object.assign(toldOf(message), { isEditDone: true, typed });
}

export function noteSwipeDeleted(message: Message, swipe: number): void {
  const known = toldOf(message);
  if (known.swipe === swipe) known.leftOver = message.extra;
  delete known.arrived;
}

function openEditor(): HTMLTextAreaElement | null {
  return chatElement().querySelector('.edit_textarea');
}

function toldOf(message: Message): Told {
  let known = told.get(message);
  if (!known) {
    const swipe = swipeOf(message);
    const table = swipeTables(message)[swipe];
    told.set(message, (known = { key: ++lastKey, from: [], swipe, text: message.mes, table, tableRevision: 0 }));
    Object.assign(known, carriedOver.get(message));
    carriedOver.delete(message);
  }
  return known;
}

function isBeingWritten(message: Message, { leftOver }: Told): boolean {
  if (message.is_user) return false;
  const { streamingProcessor: stream, chat } = context();
  const isSwipeInTheMaking = Array.isArray(message.swipes) && swipeOf(message) >= message.swipes.length;
  const isStreaming = stream && stream.type !== 'impersonate' && !stream.isFinished && !stream.isStopped;
  const isItsStream = stream?.messageId === chat.length - 1 || stream?.messageId === -1;
  return (
    isSwipeInTheMaking ||
    Boolean(isStreaming && isItsStream && host.isGenerating()) ||
    (!!leftOver && leftOver === message.extra)
  );
}

/** The text is final. A new swipe's, or a new message's, has replaced nothing. */
function textChange(message: Message, known: Told): TextChange[] {
  const { key, text: old, textSwipe, writer, typed = message.mes } = known;
  if (old === message.mes && !writer && textSwipe === swipeOf(message)) return [];
  Object.assign(known, {
    text: message.mes,
    textSwipe: swipeOf(message),
    writer: undefined,
    isEditDone: false,
    typed: undefined,
  });
  const counts = writer && textSwipe === swipeOf(message) && old !== message.mes;
  return counts ? [{ key, old, new: typed, isContinued: writer === 'model' }] : [];
}

function hasChanged(message: Message, known: Told, isUnfinished: boolean): boolean {
  const swipe = swipeOf(message);
  const table = swipeTables(message)[swipe];
  const { mes, is_user: isUser, is_system: hidden, extra } = message;
  const from = [hidden, mes, swipe, table, isUser, isUnfinished, swipeCount(message), extra?.ember, extra?.['type']];
  if (from.every((each, index) => each === known.from[index]) && known.from.length > 0) return false;
  if (table !== known.table && swipe === known.swipe) known.tableRevision++;
  Object.assign(known, { from, swipe, table });
  return true;
}

function describe(message: Message, { key, swipe, tableRevision, arrived }: Told, isUnfinished: boolean): MessageFacts {
  const describeSwipe = (_: unknown, number: number): SwipeFacts => {
    const table = swipeTables(message)[number];
    return {
      mark: markIn(extraOf(message, number)) ?? undefined,
      keys: isTable(table) ? Object.keys(table) : undefined,
    };
  };
  return {
    key,
    revision: revisionOf(message),
    tableRevision,
    isUser: Boolean(message.is_user),
    isNotice: Boolean(message.extra?.['type'] || message.extra?.['isSmallSys']),
    hidden: Boolean(message.is_system),
    isUnfinished,
    hasArrived: arrived === swipe,
    origin: JSON.stringify([message.name, message.send_date]),
    swipe,
    swipes: Array.from({ length: swipeCount(message) }, describeSwipe),
  };
}
