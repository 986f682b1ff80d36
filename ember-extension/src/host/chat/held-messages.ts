// Every state in which this tab has held each message, to tell its own past from another tab's work.

import { context, type Message } from '../api/context';

interface Held {
  sentAt: unknown;
  text: string;
  hidden: boolean;
  swipes: number;
  /** It came from the chat's file. */
  loaded: boolean;
}

let current = new WeakMap<Message, Held>();
let all: Held[] = [];

/** `opening` says that the chat has just been taken up. Costs no more than a look at each message. */
export function noteHeldMessages(opening = false): void {
  const { chat } = context();
  const loaded = opening && !chat.some((message) => current.has(message));
  if (loaded) [current, all] = [new WeakMap(), []];
  for (const message of chat) {
    const [known, now] = [current.get(message), describe(message, loaded)];
    if (
      known?.text === now.text &&
      known.sentAt === now.sentAt &&
      known.hidden === now.hidden &&
      known.swipes === now.swipes
    )
      continue;
    current.set(message, now);
    all.push(now);
  }
}

export function compareMessages(file: Message[]): { unknownMessages: number; missingMessages: number } {
  noteHeldMessages();
  const keyOf = ({ sentAt, text, hidden, swipes }: Held): string => JSON.stringify([sentAt, hidden, swipes]) + text;
  const held = new Set(all.map(keyOf));
  // The host fills in a greeting's macros as it draws it, and does not save that.
  const isOurGreeting = ({ mes, send_date: sentAt }: Message): boolean =>
    /\{\{|</.test(mes) && all[0]?.sentAt === sentAt;
  const unknown = file.filter(
    (message, index) => !held.has(keyOf(describe(message, false))) && !(index === 0 && isOurGreeting(message)),
  );

  const loaded = context().chat.filter((message) => current.get(message)?.loaded);
  const times = new Set(file.map(({ send_date: sentAt }) => sentAt));
  // The greetings of a new chat may never have been in a file.
  const isNew = file.length === 0 && !loaded.some(({ is_user: isUser }) => isUser);
  const missing = isNew
    ? 0
    : Math.max(loaded.filter(({ send_date: sentAt }) => !times.has(sentAt)).length, loaded.length - file.length);
  return { unknownMessages: unknown.length, missingMessages: missing };
}

function describe({ send_date: sentAt, mes: text, is_system: hidden, swipes }: Message, loaded: boolean): Held {
  return { sentAt, text, hidden: Boolean(hidden), swipes: (Array.isArray(swipes) && swipes.length) || 1, loaded };
}
