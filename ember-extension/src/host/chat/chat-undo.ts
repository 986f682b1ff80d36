// Stores the way back from what apps have done to the messages, and takes it for the user.

import { keepChange, undoRows, undoStep } from '../../generated/ember_wasm';
import type { JsonValue, MadeChange, UndoRow, Undoing } from '../../generated/protocol';
import { decode, encode } from '../../runtime';
import { rearrange, redrawHeading } from '../page/chat-view';
import { context, markIn, type Message } from '../api/context';
import { extraOf, markSwipe, redrawMessage, swipeOf } from './messages';

let listed: { history: unknown; rows: UndoRow[] } | undefined;

/** Newest first. */
export function undoableSteps(): UndoRow[] {
  const history = context().chatMetadata.emberUndo;
  if (!listed || listed.history !== history) listed = { history, rows: decode(undoRows(storedHistory())) };
  return listed.rows;
}

/**
 * `before` is the order that the messages had, and `edited` has copies of some as they were.
 * Gives nothing if the chat is still the same.
 */
export function keepWayBack(before: Message[], edited: Map<Message, Message>): UndoRow | undefined {
  const { chat, chatMetadata } = context();
  const kept = decode(keepChange(storedHistory(), encode(describeChange(before, edited)), Date.now()));
  if (!kept) return undefined;
  for (const { index, swipe, stamp } of kept.stamps) setStamp(chat[index] as Message, swipe, stamp);
  if (kept.history) chatMetadata.emberUndo = kept.history as object;
  return kept.row;
}

/** Also gives the messages whose text is another now. */
export function takeWayBack(step: number): { undoing: Undoing; rewritten: Message[] } | undefined {
  const { chat, chatMetadata } = context();
  const undoing = decode(undoStep(storedHistory(), step, encode(chat)));
  if (!undoing) return undefined;
  const rewritten: Message[] = [];
  for (const [index, fields] of undoing.changed) {
    const message = chat[index] as Message;
    const [text, swipe] = [message.mes, swipeOf(message)];
    for (const [name, value] of Object.entries(fields as object))
      if (value === null) Reflect.deleteProperty(message, name);
      else Reflect.set(message, name, value);
    redrawHeading(index);
    if (text !== message.mes || swipe !== swipeOf(message)) rewritten.push(message);
  }
  const removed = new Set(undoing.removed);
  const places = [...chat.map((message, index) => (removed.has(index) ? [] : [message])), []];
  for (const { index, message } of undoing.inserted.toReversed()) places[index]?.unshift(message as unknown as Message);
  rearrange((chat) => chat.splice(0, chat.length, ...places.flat()));
  chatMetadata.emberUndo = undoing.history as object;
  for (const message of rewritten) redrawMessage(chat.indexOf(message));
  return { undoing, rewritten };
}

function storedHistory(): string {
  return encode(context().chatMetadata.emberUndo ?? null);
}

function describeChange(before: Message[], edited: Map<Message, Message>): MadeChange {
  const { chat } = context();
  const [had, places] = [new Set(before), new Map(chat.map((message, index) => [message, index]))];
  const json = (message: Message): JsonValue => message as unknown as JsonValue;
  const placed = (message: Message) => ({ index: places.get(message) as number, message: json(message) });
  const neighbour = (message?: Message) => (message ? placed(message) : null);

  const deleted: MadeChange['deleted'] = [];
  for (let index = 0; index < before.length; index++) {
    const start = index;
    while (index < before.length && !places.has(before[index] as Message)) index++;
    const messages = before.slice(start, index).map((message) => json(edited.get(message) ?? message));
    if (messages.length > 0)
      deleted.push({ index: start, messages, previous: neighbour(before[start - 1]), next: neighbour(before[index]) });
  }
  return {
    edited: [...edited].filter(([now]) => places.has(now)).map(([now, was]) => [json(was), placed(now)]),
    added: chat.filter((message) => !had.has(message)).map(placed),
    deleted,
  };
}

function setStamp(message: Message, swipe: number, stamp: string): void {
  markSwipe(message, swipe, { cutOff: markIn(extraOf(message, swipe))?.cutOff ?? null, stamp, seal: null });
}
