// Keeps the end of the chat in view while apps find their height, for a reader who wants it there.

import { chatElement, context, onHostEvent } from '../api/context';
import { holdingPlace, noteDirection } from './reading-place';

const SLACK_PX = 24;
/** Drawing a message again can pull the chat up by this much, with nobody scrolling. */
const REDRAW_PX = 100;

/** From a choice until the reader does something else. */
let following: { focused: Element | null; top: number; height: number; stop(): void } | undefined;
let hearsChatChanges = false;
/** The moves that hold the chat still. */
const holds = new Set<object>();

/** Anywhere but at the end, the reader's place is held while these `blocks` change. */
export function keepingEnd(change: () => void, blocks: Element[] = []): void {
  const chat = chatElement();
  // What the user is pressing must not move away from under their finger.
  if (!isAtEnd(chat) || chat.contains(document.activeElement)) return holdingPlace(blocks, change);
  change();
  chat.scrollTop = chat.scrollHeight;
}

/** Whether the reader has scrolled away from the end. Unlike a measurement, asking lays nothing out. */
export function watchScrolling(): () => boolean {
  let isAway = false;
  chatElement().addEventListener('scroll', () => (isAway = !isAtEnd(chatElement())), { passive: true });
  chatElement().addEventListener('scroll', noteDirection, { passive: true });
  onHostEvent('CHAT_CHANGED', () => (isAway = false));
  return () => isAway;
}

/**
 * Until `move` ends only the reader scrolls the chat. The host does it through `scrollTop`, for each
 * message and each piece of a reply, and last in the frame after them.
 */
export async function holdingStill<Result>(move: () => Promise<Result>): Promise<Result> {
  const chat = chatElement();
  stopFollowing();
  holds.add(move);
  const get = (): number => Reflect.get(Element.prototype, 'scrollTop', chat);
  Object.defineProperty(chat, 'scrollTop', { get, set: () => undefined, configurable: true });
  try {
    return await move();
  } finally {
    requestAnimationFrame(() => holds.delete(move) && holds.size === 0 && stopHolding());
  }
}

export function stopHolding(): void {
  holds.clear();
  Reflect.deleteProperty(chatElement(), 'scrollTop');
}

/** For a change whose blocks get their room later. */
export function stayAtEnd(): void {
  if (!following && isAtEnd(chatElement())) followReply();
}

/**
 * After a choice, follows the reply down to its apps. The host scrolls only when it draws text,
 * and apps get their height later. Ends when the reader scrolls up or presses something else.
 */
export function followReply(): void {
  stopFollowing();
  const { auto_scroll_chat_to_bottom: autoScroll, waifuMode } = context().powerUserSettings;
  if (!autoScroll || waifuMode || holds.size > 0) return;
  if (!hearsChatChanges) onHostEvent('CHAT_CHANGED', stopFollowing);
  hearsChatChanges = true;

  const chat = chatElement();
  // The app that made the choice can still be used, and must then hold still like any other.
  const sizes = new ResizeObserver(
    (entries) => entries.some(({ target }) => target === chat || !target.contains(document.activeElement)) && goToEnd(),
  );
  const watchSizes = (): void => [chat, ...chat.children].forEach((element) => sizes.observe(element));
  const arrivals = new MutationObserver(watchSizes);
  arrivals.observe(chat, { childList: true });
  watchSizes();

  const listeners = new AbortController();
  const options = { passive: true, signal: listeners.signal };
  chat.addEventListener('scroll', noticeReader, options);
  chat.addEventListener('wheel', ({ deltaY }) => deltaY < 0 && stopFollowing(), options);
  chat.addEventListener('click', stopFollowing, { ...options, capture: true });
  const stop = (): void => {
    sizes.disconnect();
    arrivals.disconnect();
    listeners.abort();
  };
  following = { focused: document.activeElement, top: chat.scrollTop, height: chat.scrollHeight, stop };
}

function goToEnd(): void {
  noticeReader();
  if (!following) return;
  const chat = chatElement();
  chat.scrollTop = chat.scrollHeight;
  following.top = chat.scrollTop;
}

/** The page hears no wheel, drag or click inside a frame. It sees only the scrolling and the focus. */
function noticeReader(): void {
  if (!following) return;
  const chat = chatElement();
  const { scrollTop: top, scrollHeight: height } = chat;
  const byLayout = height === following.height ? 1 : Math.max(following.height - height, 0) + REDRAW_PX;
  const scrolledUp = following.top - top > byLayout && !isAtEnd(chat, 2);
  const pressedElsewhere = document.activeElement !== following.focused && chat.contains(document.activeElement);
  if (scrolledUp || pressedElsewhere) stopFollowing();
  else Object.assign(following, { top, height });
}

function stopFollowing(): void {
  following?.stop();
  following = undefined;
}

function isAtEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement, slack = SLACK_PX): boolean {
  return scrollHeight - scrollTop - clientHeight < slack;
}
