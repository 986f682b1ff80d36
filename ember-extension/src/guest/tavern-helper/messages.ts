// Reading messages, sending one, and picking a greeting.

import type { MessageText } from '../../frames/tavern-helper-events';
import type { JsonValue } from '../../generated/protocol';
import { avatarAt } from '../avatars';
import { inOrder } from './slash';
import { chatValue, notAllowed, snapshot, withMacros } from './snapshot';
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
    inOrder({ kind: 'createMessages', messages, options }),
  setChatMessages: (changes: JsonValue = null) => inOrder({ kind: 'setMessages', changes }),
  /** The older call. Opening pages pass the greeting's own text along with its number. */
  setChatMessage(
    fields: string | { message?: string } | undefined,
    id: JsonValue = null,
    options: { swipe_id?: JsonValue } = {},
  ) {
    const message = typeof fields === 'string' ? fields : fields?.message;
    const swipe = options.swipe_id ?? null;
    const unchanged = message === undefined || (snapshot.own === 0 && message === textOf(0).swipes[Number(swipe)]);
    return inOrder({
      kind: 'setMessages',
      changes: [{ message_id: id, swipe_id: swipe, ...(unchanged ? {} : { message }) }],
    });
  },
  substitudeMacros: (text: string): string =>
    withMacros(text, (macro) => {
      // As an address, the macro itself shows the picture.
      if (avatarAt(macro)) return macro;
      throw unavailable(`the macro ${macro}`);
    }),
};

function getChatMessages(
  range: unknown,
  { role = 'all', hide_state: state = 'all', include_swipes: withSwipes = false }: Filter = {},
): object[] {
  const [, from, to = from] = /^(-?\d+)(?:-(-?\d+))?$/.exec(withMacros(String(range)).trim()) ?? [];
  if (from === undefined) return [];
  const { length } = snapshot;
  const ends = [Number(from), Number(to)].map((id) => Math.min(Math.max(id < 0 ? length + id : id, 0), length - 1));
  const found: object[] = [];
  for (let index = Math.min(...ends); index <= Math.max(...ends); index++) {
    const text = textOf(index);
    if ((role === 'all' || role === text.role) && (state === 'all' || text.is_hidden === (state === 'hidden')))
      found.push(describe(index, text, withSwipes));
  }
  return found;
}

function textOf(index: number): MessageText {
  const known = chatValue('text', index);
  if (!known) throw notAllowed(`message ${index} with getChatMessages`, 'host.chat.read');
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
    if (others === undefined) throw unavailable("another message's swipes_data");
    return Object.assign(JSON.parse(others) as unknown[], { [common.swipe_id]: data() });
  };
  for (const [name, get] of Object.entries(
    withSwipes ? { swipes_data: swipesData } : { data, swipes_data: swipesData },
  )) {
    try {
      Reflect.set(result, name, get());
    } catch {
      // Variables that the app may not read fail where they are used, and are left out of copies.
      Object.defineProperty(result, name, { get, configurable: true });
    }
  }
  return result;
}
