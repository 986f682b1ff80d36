// `SillyTavern.chat`, which is a copy, and `saveChat`, which asks for what the app has changed in it.

import type { JsonValue } from '../../generated/protocol';
import { redrawMacroValues } from './macro-values';
import { messages, messageText } from './messages';
import { snapshot } from './snapshot';
import { getVariables } from './variables';

interface Stored {
  name: string;
  is_user: boolean;
  is_system: boolean;
  mes: string;
  swipe_id: number;
  swipes: string[];
  extra?: { type?: string };
}

interface Copy {
  of: object;
  list: Stored[];
  length: number;
  /** Each message that has been read, with its position and what it was then. */
  read: Map<Stored, { index: number; was: Stored }>;
}

let copy: Copy | undefined;
/** The edits that have been saved and not drawn. */
let undrawn: JsonValue[] = [];

/** Each message is copied when it is first read. One that the app may not read fails there. */
export function chat(): Stored[] {
  if (copy?.of === snapshot) return copy.list;
  const { list, read } = (copy = { of: snapshot, list: [] as Stored[], length: snapshot.length, read: new Map() });
  for (let index = 0; index < snapshot.length; index++) {
    const set = (value: Stored): Stored => {
      Object.defineProperty(list, index, { value, writable: true });
      return value;
    };
    const get = (): Stored => {
      const message = storedMessage(index);
      read.set(message, { index, was: structuredClone(message) });
      return set(message);
    };
    Object.defineProperty(list, index, { get, set, enumerable: true, configurable: true });
  }
  return list;
}

/** As in SillyTavern, nothing is drawn anew, so the app goes on running. */
export async function saveChat(): Promise<void> {
  if (!copy) return;
  const { list, length, read } = copy;
  copy = undefined;
  const gone = new Set(Array(length).keys());
  const [edits, added]: [JsonValue[], JsonValue[]] = [[], []];
  let addedAt: number | undefined;
  for (let position = 0; position < list.length; position++) {
    const message = Object.getOwnPropertyDescriptor(list, position)?.value as Stored | undefined;
    const known = message && read.get(message);
    if (message && !known) {
      addedAt ??= position;
      added.push({ role: roleOf(message), name: message.name, message: message.mes, is_hidden: !!message.is_system });
    } else gone.delete(known?.index ?? position);
    if (message && known) edits.push(...changesTo(known.index, known.was, message));
  }
  const options = { refresh: 'none' };
  undrawn = edits;
  if (edits.length > 0) await messages.setChatMessages(edits, options);
  if (gone.size > 0) await messages.deleteChatMessages([...gone], options);
  if (addedAt !== undefined) await messages.createChatMessages(added, { ...options, insert_before: addedAt });
}

/** Only the app's own message can be out of date, and asking for the same again draws that. */
export async function reloadCurrentChat(): Promise<void> {
  const edits = undrawn.splice(0);
  if (edits.length > 0) await messages.setChatMessages(edits);
  redrawMacroValues();
}

function changesTo(id: number, was: Stored, now: Stored): JsonValue[] {
  const differs = (field: keyof Stored): boolean => JSON.stringify(now[field]) !== JSON.stringify(was[field]);
  const swipe = {
    ...(differs('swipes') && { swipes: now.swipes }),
    ...(differs('swipe_id') && { swipe_id: now.swipe_id }),
  };
  const rest = {
    ...(differs('mes') && now.mes !== now.swipes[now.swipe_id] && { message: now.mes }),
    ...(differs('name') && { name: now.name }),
    ...(differs('is_system') && { is_hidden: now.is_system }),
    ...(differs('is_user') && { role: roleOf(now) }),
  };
  return [swipe, rest]
    .filter((fields) => Object.keys(fields).length > 0)
    .map((fields) => ({ message_id: id, ...fields }));
}

function roleOf({ is_user: isUser, extra }: Stored): string {
  return isUser ? 'user' : extra?.type === 'narrator' ? 'system' : 'assistant';
}

function storedMessage(index: number): Stored {
  const { name, role, is_hidden: hidden, message, swipe_id, swipes } = messageText(index);
  const extra = role === 'system' ? { type: 'narrator' } : {};
  const stored = { name, is_user: role === 'user', is_system: hidden, mes: message, swipe_id, swipes, extra };
  const variables = (): unknown[] =>
    swipes.map((_, swipe) => (swipe === swipe_id ? getVariables({ type: 'message', message_id: index }) : {}));
  // Not enumerable, so that copying a message does not fail on variables that the app may not read.
  return Object.defineProperty(stored, 'variables', { get: variables });
}
