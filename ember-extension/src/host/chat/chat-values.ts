// Keeps the runtime supplied with the messages and variables that it follows.
//
// Variables change without an event, and MVU stores them only after its own. So we look at them
// after whatever may have changed one: an event, something that the user did, or a save.

import { HOST_EVENTS, MVU_UPDATE_ENDED, type MessageText } from '../../frames/tavern-helper-events';
import type { ChatValue, ChatValueQuery, Surroundings, SwipeAddress, ValueName } from '../../generated/protocol';
import { refresh } from '../../page/watch';
import { report, type TaskHandlers } from '../../runtime';
import { context, type Message } from '../api/context';
import { revisionOf, roleOf, swipeOf } from './messages';
import { isMirrorBehind, keyOf as keyOfMessage, mirrorVersion } from './mirror';
import { chatHasChanged } from './open-chat';
import { asTable, tableText } from '../data/tables';
import { scopeTable, swipeAddress, swipeTables } from './variable-places';

/** A value, and the things that it was made from. While those stay, it is not made again. */
interface Known {
  tag: number;
  json: string;
  from: unknown[];
}

/** What a hint has set off may take a moment. */
const LOOKS_MS = [50, 700];
/** Whoever changes a variable has the host save the chat, the settings or the character. */
const SAVES = /\/api\/.*\/(save|edit|merge-attributes)$/;

let following: Omit<ChatValueQuery, 'kind'> = { number: 0, names: [], often: [] };
let known = new Map<string, Known>();
let lastReport = '';
let timers: number[] = [];

export const chatValueTasks: TaskHandlers<'followChatValues'> = {
  followChatValues(query) {
    // A runtime that has started over counts from 1 again, and knows nothing.
    if (query.number <= following.number) known.clear();
    following = query;
    lastReport = '';
    reportChatValues();
  },
};

export function watchChatValues(): void {
  const { eventSource } = context();
  eventSource.on(MVU_UPDATE_ENDED, lookSoon);
  addEventListener('click', lookSoon, true);
  addEventListener('keydown', ({ key }) => key === 'Enter' && lookSoon(), true);
  new PerformanceObserver((list) => list.getEntries().some(({ name }) => SAVES.test(name)) && lookSoon()).observe({
    type: 'resource',
  });
  for (const name of Object.values(HOST_EVENTS)) {
    eventSource.on(name, (first: unknown, _options: unknown, dryRun: unknown) => {
      if (following.names.length === 0 || dryRun === true) return;
      reportChatValues();
      lookSoon();
      report({ kind: 'hostEvent', name, argument: /^\d{1,9}$/.test(String(first)) ? Number(first) : null });
    });
  }
}

function lookSoon(): void {
  timers.forEach(clearTimeout);
  timers = following.names.length > 0 ? LOOKS_MS.map((delay) => setTimeout(reportChatValues, delay)) : [];
}

/** Does nothing unless one has changed. */
export function reportChatValues(): void {
  if (following.names.length === 0 && lastReport !== '') return;
  // The runtime takes a text only from the message that it believes to be there.
  if (following.names.length > 0 && (chatHasChanged() || isMirrorBehind() || following.names.some(isNewText)))
    refresh();

  const { chat } = context();
  const { number, names, often } = following;
  const before = known;
  const values: [ChatValue, SwipeAddress | null][] = [];
  known = new Map();
  for (const name of names) {
    const [old, message] = [before.get(keyOf(name)), chat[name.index]];
    const now = read(name, message, often.includes(name.index) && name.of === 'message' ? undefined : old);
    if (!now) continue;
    known.set(keyOf(name), now);
    const json = now.tag === old?.tag && now.json === old.json ? null : now.json;
    values.push([{ name, tag: now.tag, json }, message && name.of === 'message' ? swipeAddress(message) : null]);
  }
  const surroundings = surroundingsOf();
  const summary = JSON.stringify([surroundings, mirrorVersion(), values.map(([, swipe]) => swipe)]);
  if (summary === lastReport && values.every(([{ json }]) => json === null)) return;
  lastReport = summary;
  report({ kind: 'chatValues', number, surroundings, values });
}

function surroundingsOf(): Surroundings {
  const { name1, name2 } = context();
  return {
    widerKeys: (['chat', 'character', 'global'] as const).flatMap((of) =>
      Object.keys(Object(scopeTable(of)) as object),
    ),
    user: String(name1),
    character: String(name2),
  };
}

function keyOf({ of, index }: ValueName): string {
  return `${of}${index}`;
}

function isNewText(name: ValueName): boolean {
  if (name.of !== 'text' || !following.often.includes(name.index)) return false;
  const message = context().chat[name.index];
  return (message && revisionOf(message)) !== known.get(keyOf(name))?.tag;
}

function read({ of }: ValueName, message: Message | undefined, old: Known | undefined): Known | undefined {
  const value = (tag: number, from: unknown[], make: () => unknown): Known => {
    const same =
      old?.tag === tag && old.from.length === from.length && old.from.every((each, index) => each === from[index]);
    return same ? old : { tag, from, json: JSON.stringify(make()) };
  };
  if (of === 'chat' || of === 'character' || of === 'global')
    return { tag: 0, from: [], json: tableText(scopeTable(of)) };
  if (!message) return undefined;

  const { name, mes, is_system: hidden } = message;
  const swipe = swipeOf(message);
  const swipes = Array.isArray(message.swipes) ? message.swipes : [mes];
  const tables = swipeTables(message);
  switch (of) {
    case 'message':
      return value(keyOfMessage(message), [swipe, tables[swipe]], () => asTable(tables[swipe]));
    case 'swipes': {
      const others = swipes.map((_, index) => (index === swipe ? null : tables[index]));
      return value(revisionOf(message), others, () => others.map(asTable));
    }
    case 'text':
      return value(revisionOf(message), [name, hidden, swipes.length], (): MessageText => {
        // The selected swipe is `message`, and would double what a whole chat weighs.
        return {
          name,
          role: roleOf(message),
          is_hidden: Boolean(hidden),
          message: mes,
          swipe_id: swipe,
          swipes: swipes.map((text, index) => (index === swipe ? '' : text)),
        };
      });
  }
}
