// Tells the updater of the chat's messages, and makes the host wait for it.

import type { StoryMessage } from '../../generated/protocol';
import { refresh } from '../../page/watch';
import { report, type TaskHandlers } from '../../runtime';
import { context, onHostEvent, type Message } from '../api/context';
import { host } from '../api/modules';
import { swipeOf } from './messages';
import { chatHasChanged } from './open-chat';
import { onPageChange } from '../page/page-changes';
import { followReply } from '../page/scroll';
import { isTable } from '../data/tables';
import { isMvuInHelper, onHelperScriptsChange } from '../neighbours/tavern-helper';
import { swipeTables, tagOf } from './variable-places';

/** The runtime's own waits are shorter. This one is for a runtime that has started over. */
const PATIENCE_MS = 45_000;
/** With these, the host announces a message that was there before. */
const NOT_NEW = ['first_message', 'continue', 'append', 'appendFinal'];

let tableKeys: string[] = [];
/** Every swipe and every text that the runtime has heard of in this chat. */
const messagesByTag = new Map<number, Message>();
let texts: string[] = [];
const textNumbers = new Map<string, number>();
const arrived = new Set<number>();
let lastReport = '';
let reports = 0;
let settled = 0;
const release: (() => void)[] = [];

export const storyTasks: TaskHandlers<'followStory' | 'storySettled'> = {
  followStory(query) {
    forgetStory();
    tableKeys = query.tableKeys;
    // The page that comes with the cards has yet to be reported.
    queueMicrotask(reportStory);
  },
  storySettled({ number }) {
    settled = number;
    if (settled === reports) release.splice(0).forEach((resolve) => resolve());
  },
};

export function watchStory(): void {
  onPageChange(() => reportStory());
  onHelperScriptsChange(() => reportStory());
  // The host draws and saves the message after these, so it takes the update along.
  for (const name of ['MESSAGE_SENT', 'MESSAGE_RECEIVED']) {
    onHostEvent(name, (index: number, type: string) => {
      const message = context().chat[index];
      if (message && tableKeys.length > 0 && !NOT_NEW.includes(type) && !isMvuInHelper()) arrived.add(tagOf(message));
      return type === 'first_message' ? reportStory() : updated();
    });
  }
  // The status bar comes after the host has scrolled to the reply's end.
  onHostEvent('MESSAGE_SENT', () => tableKeys.length > 0 && followReply());
  onHostEvent('MESSAGE_EDITED', updated);
  // A listener may ask the model on the side, and must not wait for itself.
  onHostEvent('GENERATION_AFTER_COMMANDS', (type: string, _: unknown, dryRun: boolean) =>
    dryRun || type === 'quiet' ? undefined : updated(),
  );
}

/** Does nothing unless it has changed, or the runtime is to hear it `again`. */
export function reportStory(again = false): void {
  if (tableKeys.length === 0 || chatHasChanged()) return;
  const { chat } = context();
  const messages = chat
    .slice(0, isLastUnfinished() ? -1 : undefined)
    .map((message) => describe(message, swipeOf(message)));
  const [only] = chat.length === 1 ? chat : [];
  const others = Array.isArray(only?.swipes) ? [...only.swipes.keys()].filter((swipe) => swipe !== swipeOf(only)) : [];
  const story = {
    messages,
    greetings: others.map((swipe) => describe(only as Message, swipe)),
    hasOtherUpdater: isMvuInHelper(),
  };
  const summary = JSON.stringify(story);
  if (summary === lastReport && !again) return;
  lastReport = summary;
  report({ kind: 'story', number: ++reports, ...story });
}

/** Gives the swipe a tag by which it can be found again. */
export function rememberSwipe(message: Message, swipe: number): number {
  const tag = tagOf(message, swipe);
  messagesByTag.set(tag, message);
  return tag;
}

export function messageWithTag(tag: number): Message | undefined {
  return messagesByTag.get(tag);
}

export function textWithNumber(number: number): string {
  return texts[number] ?? '';
}

export function textNumberOf(message: Message, swipe: number): number {
  const text = String((swipe === swipeOf(message) ? message.mes : message.swipes?.[swipe]) ?? '');
  if (!textNumbers.has(text)) textNumbers.set(text, texts.push(text) - 1);
  return textNumbers.get(text) as number;
}

function forgetStory(): void {
  [tableKeys, texts, lastReport] = [[], [], ''];
  for (const known of [messagesByTag, textNumbers, arrived]) known.clear();
  settled = reports;
  release.splice(0).forEach((resolve) => resolve());
}

async function updated(): Promise<void> {
  if (tableKeys.length === 0) return;
  refresh();
  reportStory();
  if (settled === reports) return;
  await new Promise<void>((resolve) => {
    release.push(resolve);
    setTimeout(resolve, PATIENCE_MS);
  });
}

function isLastUnfinished(): boolean {
  const { chat, streamingProcessor: stream } = context();
  const last = chat.at(-1);
  if (!last || last.is_user) return false;
  const isSwipeInTheMaking = Array.isArray(last.swipes) && swipeOf(last) >= last.swipes.length;
  const isStreaming =
    stream && stream.type !== 'impersonate' && !stream.isFinished && !stream.isStopped && host.isGenerating();
  return isSwipeInTheMaking || Boolean(isStreaming);
}

function describe(message: Message, swipe: number): StoryMessage {
  const [tag, table] = [rememberSwipe(message, swipe), swipeTables(message)[swipe]];
  return {
    tag,
    swipe,
    text: textNumberOf(message, swipe),
    isReply: !message.is_user && !message.extra?.['type'] && !message.extra?.['isSmallSys'],
    hasTable: isTable(table) && tableKeys.every((key) => table[key] !== undefined),
    arrived: arrived.has(tag),
  };
}
