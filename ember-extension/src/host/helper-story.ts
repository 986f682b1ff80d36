// Keeps the runtime supplied with the facts that it follows.
//
// Variables change without an event, and MVU stores them only after its own. Events are
// therefore hints, and a timer runs for as long as any app reads the story.

import { HOST_EVENTS, MVU_UPDATE_ENDED, type MessageText } from '../frames/helper-events';
import type { Fact, HelperTask, Outline, Part } from '../generated/protocol';
import { refresh } from '../page/watch';
import { send } from '../runtime';
import { context, type Message } from './context';
import { isTable, scopeTable, swipeTables, tagOf } from './helper-variables';
import { revisionOf, swipeOf } from './messages';
import { chatHasChanged } from './open-chat';

type Follow = Extract<HelperTask, { kind: 'follow' }>;

/** A fact, and the values that it was made from. While those stay, it is not made again. */
interface Known {
  tag: number;
  json: string;
  from: unknown[];
}

const POLL_MS = 500;
const AFTER_MVU_MS = 50;

let following: Follow = { kind: 'follow', number: 0, parts: [], often: [] };
let known = new Map<string, Known>();
let lastReport = '';
let timer: number | undefined;

export function watchStory(): void {
  const { eventSource } = context();
  eventSource.on(MVU_UPDATE_ENDED, () => void setTimeout(look, AFTER_MVU_MS));
  for (const name of Object.values(HOST_EVENTS)) {
    eventSource.on(name, (first: unknown, _options: unknown, dryRun: unknown) => {
      if (following.parts.length === 0 || dryRun === true) return;
      look();
      const argument = /^\d{1,9}$/.test(String(first)) ? Number(first) : null;
      send({ kind: 'helper', event: { kind: 'heard', name, argument } });
    });
  }
}

export function follow(task: Follow): void {
  // A runtime that has started over counts from 1 again, and knows nothing.
  if (task.number <= following.number) known.clear();
  following = task;
  lastReport = '';
  clearInterval(timer);
  if (task.parts.length > 0) timer = setInterval(look, POLL_MS);
  look();
}

/** Reports the facts if any has changed. `written` says that an app has just changed them. */
export function look(written = false): void {
  if (following.parts.length === 0 && lastReport !== '') return;
  // The runtime takes a text only from the message that it believes to be there.
  if (following.parts.length > 0 && (chatHasChanged() || following.parts.some(isNewText))) refresh();

  const { chat, name1, name2 } = context();
  const { number, parts, often } = following;
  const before = known;
  const facts: Fact[] = [];
  known = new Map();
  for (const part of parts) {
    const old = before.get(keyOf(part));
    const now = read(part, chat[part.index], often.includes(part.index) && part.of === 'message' ? undefined : old);
    if (!now) continue;
    known.set(keyOf(part), now);
    facts.push({ part, tag: now.tag, json: now.tag === old?.tag && now.json === old.json ? null : now.json });
  }
  const last = chat.at(-1);
  const unfinished = Array.isArray(last?.swipes) && swipeOf(last) >= last.swipes.length;
  const outline: Outline = {
    length: chat.length,
    latest: Math.max(chat.findLastIndex((message) => !message.is_system), 0),
    last: Math.max(chat.length - (unfinished ? 2 : 1), 0),
    user: String(name1),
    character: String(name2),
  };
  const report = JSON.stringify([outline, facts.length]);
  if (report === lastReport && facts.every(({ json }) => json === null)) return;
  lastReport = report;
  send({ kind: 'helper', event: { kind: 'seen', number, outline, facts, written } });
}

function keyOf({ of, index }: Part): string {
  return `${of}${index}`;
}

function isNewText(part: Part): boolean {
  if (part.of !== 'text' || !following.often.includes(part.index)) return false;
  const message = context().chat[part.index];
  return (message && revisionOf(message)) !== known.get(keyOf(part))?.tag;
}

function read({ of }: Part, message: Message | undefined, old: Known | undefined): Known | undefined {
  const fact = (tag: number, from: unknown[], make: () => unknown): Known => {
    const same = old?.tag === tag && old.from.length === from.length && old.from.every((value, index) => value === from[index]);
    return same ? old : { tag, from, json: JSON.stringify(make()) };
  };
  const table = (value: unknown): unknown => (isTable(value) ? value : {});
  if (of === 'chat' || of === 'character' || of === 'global') return { tag: 0, from: [], json: JSON.stringify(table(scopeTable(of))) };
  if (!message) return undefined;

  const { name, mes, is_user: isUser, is_system: hidden, extra } = message;
  const swipe = swipeOf(message);
  const swipes = Array.isArray(message.swipes) ? message.swipes : [mes];
  const tables = swipeTables(message);
  switch (of) {
    case 'message':
      return fact(tagOf(message), [tables[swipe]], () => table(tables[swipe]));
    case 'swipes': {
      const others = swipes.map((_, index) => (index === swipe ? null : tables[index]));
      return fact(tagOf(message), others, () => others.map(table));
    }
    case 'text':
      return fact(revisionOf(message), [name, hidden, swipes.length], (): MessageText => {
        const role = extra?.['type'] === 'narrator' ? 'system' : isUser ? 'user' : 'assistant';
        // The selected swipe is `message`, and would double what a whole chat weighs.
        return { name, role, is_hidden: Boolean(hidden), message: mes, swipe_id: swipe, swipes: swipes.map((text, index) => (index === swipe ? '' : text)) };
      });
  }
}
