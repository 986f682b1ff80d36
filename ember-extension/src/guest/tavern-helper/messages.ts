// Reading and changing messages.

import type { MessageText } from '../../frames/tavern-helper-events';
import type { JsonValue } from '../../generated/protocol';
import { phrase } from '../../phrase';
import { avatarAt } from '../avatars';
import { redrawMacroValues } from './macro-values';
import { inOrder } from './order';
import { chatValue, notAllowed, onTrial, snapshot, withMacros } from './snapshot';
import { unavailable } from './unavailable';
import { getVariables } from './variables';

interface Filter {
  role?: string;
  hide_state?: string;
  include_swipes?: boolean;
}

export const messages = {
  getCurrentMessageId: (): number => snapshot.own,
  getLastMessageId: (): number => snapshot.last,
  getChatMessages,
  createChatMessages: (messages: JsonValue = null, options: JsonValue = null) =>
    inOrder({ kind: isTurn(messages, options) ? 'createMessages' : 'addMessages', messages, options }),
  setChatMessages,
  /** The older call, which selects a swipe only with a refresh. Opening pages pass the greeting's own text along. */
  setChatMessage(
    given: string | { message?: string; data?: JsonValue } | undefined,
    id: JsonValue = null,
    { swipe_id: swipe = 'current', refresh = null }: { swipe_id?: JsonValue; refresh?: JsonValue } = {},
  ) {
    const { message, data } = typeof given === 'string' ? { message: given } : (given ?? {});
    const fields = { message_id: id, message: message ?? null, data: data ?? null };
    if (swipe === 'current') return setChatMessages([fields], { refresh });
    const selects = refresh !== 'none';
    const known = Number(id) === snapshot.own ? messageText(snapshot.own).swipes[Number(swipe)] : undefined;
    if (data !== undefined || (message !== undefined && message !== known))
      return setChatMessages([{ ...fields, written_swipe: swipe, selects }], { refresh });
    return setChatMessages(selects ? [{ message_id: id, swipe_id: swipe }] : [], { refresh });
  },
  deleteChatMessages: (ids: JsonValue = null, options: JsonValue = null) =>
    inOrder({ kind: 'deleteMessages', ids, options }),
  substitudeMacros: (text: string): string =>
    withMacros(text, (macro) => {
      // As an address, the macro itself shows the picture.
      if (avatarAt(macro)) return macro;
      throw unavailable(phrase`the macro ${macro}`);
    }),
};

/** Picking a greeting and sending as the user are calls of their own, which ask for less. */
async function setChatMessages(changes: JsonValue = null, options: JsonValue = null): Promise<void> {
  const { message_id: id, swipe_id: swipe, ...rest } = onlyItem(changes);
  const picks = snapshot.own === 0 && (id === 0 || id === '0') && swipe !== undefined && Object.keys(rest).length === 0;
  await inOrder({ kind: picks ? 'setMessages' : 'editMessages', changes, options });
  const { refresh } = Object(options) as Record<string, unknown>;
  if (refresh === 'all' || (refresh !== 'none' && [changes].flat().some(isForOwnMessage))) redrawMacroValues();
}

function isForOwnMessage(change: unknown): boolean {
  const { message_id: id } = Object(change) as Record<string, unknown>;
  return id === 'own' || [snapshot.own, snapshot.own - snapshot.length].includes(Number(id));
}

function isTurn(messages: JsonValue, options: JsonValue): boolean {
  const { role, message, ...rest } = onlyItem(messages);
  const { insert_before: before, insert_at: at } = Object(options) as Record<string, unknown>;
  return (
    role === 'user' && message !== undefined && Object.keys(rest).length === 0 && (before ?? at ?? 'end') === 'end'
  );
}

function onlyItem(list: JsonValue): Record<string, JsonValue> {
  return Object(Array.isArray(list) && list.length === 1 ? list[0] : null) as Record<string, JsonValue>;
}

function getChatMessages(
  range: unknown,
  { role = 'all', hide_state: state = 'all', include_swipes: withSwipes = false }: Filter = {},
): object[] {
  const [, from, to = from] = /^(-?\d+)(?:-(-?\d+))?$/.exec(withMacros(String(range)).trim()) ?? [];
  const { length } = snapshot;
  if (from === undefined || length === 0) return [];
  const ends = [Number(from), Number(to)].map((id) => Math.min(Math.max(id < 0 ? length + id : id, 0), length - 1));
  const found: object[] = [];
  for (let index = Math.min(...ends); index <= Math.max(...ends); index++) {
    const text = messageText(index);
    if ((role === 'all' || role === text.role) && (state === 'all' || text.is_hidden === (state === 'hidden')))
      found.push(describe(index, text, withSwipes));
  }
  return found;
}

export function messageText(index: number): MessageText {
  const known = chatValue('text', index);
  if (!known) throw notAllowed(phrase`message ${index} with getChatMessages`, 'host.chat.read');
  const text = JSON.parse(known.json) as MessageText;
  text.swipes[text.swipe_id] = text.message;
  return text;
}

function describe(index: number, { message, ...common }: MessageText, withSwipes: boolean): object {
  const result = {
    message_id: index,
    ...common,
    ...(withSwipes ? { swipes_info: common.swipes.map(() => ({})) } : { message, extra: {} }),
  };
  const data = (): unknown => getVariables({ type: 'message', message_id: index });
  const swipesData = (): unknown => {
    const others = chatValue('swipes', index)?.json ?? (common.swipes.length === 1 ? '[]' : undefined);
    if (others === undefined) throw unavailable(phrase`another message's swipes_data`);
    return Object.assign(JSON.parse(others) as unknown[], { [common.swipe_id]: data() });
  };
  for (const [name, get] of Object.entries(
    withSwipes ? { swipes_data: swipesData } : { data, swipes_data: swipesData },
  )) {
    try {
      Reflect.set(result, name, onTrial(get));
    } catch {
      // Variables that the app may not read fail where they are used, and are left out of copies.
      Object.defineProperty(result, name, { get, configurable: true });
    }
  }
  return result;
}
