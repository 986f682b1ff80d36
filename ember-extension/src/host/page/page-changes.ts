// The signs by which the host's page and chat files may have changed.

import type { ChatAddress, ChatFileChange } from '../../generated/protocol';
import { readChatFile } from '../chat/chat-file';
import { chatElement, context, onHostEvent } from '../api/context';
import { indexOf, redrawMessage } from '../chat/messages';
import { isStreaming, PENDING_ATTRIBUTE, SLOT_ATTRIBUTE, stopKeepingBlocks } from './streaming';

/** Things that change a message or a setting, but not always the page. */
const HINTS = [
  'CHAT_CHANGED',
  'MESSAGE_SWIPED',
  'MESSAGE_DELETED',
  'MESSAGE_UPDATED',
  'MESSAGE_SWIPE_DELETED',
  'SETTINGS_UPDATED',
];
const STREAM_ENDS = ['GENERATION_ENDED', 'GENERATION_STOPPED', 'GROUP_WRAPPER_FINISHED'];

const pageListeners: (() => void)[] = [];
const stillListeners: ((element: Element, token: string | null) => void)[] = [];

export function onPageChange(listener: () => void): void {
  pageListeners.push(listener);
}

/** Hears of each element that has become a still, or another still, or is no block any more. */
export function onStillChange(listener: (typeof stillListeners)[number]): void {
  stillListeners.push(listener);
}

/** `hasSlots` says whether the message at a position was last seen with any. */
export function watchPage(hasSlots: (index: number) => boolean): void {
  const tell = (): void => pageListeners.forEach((listener) => listener());
  new MutationObserver((records) => {
    const last = context().chat.length - 1;
    const streaming = isStreaming(last) ? last : undefined;
    if (records.some((record) => matters(record, hasSlots, streaming))) tell();
    for (const element of new Set(records.flatMap((record) => changedStills(record, streaming !== undefined))))
      for (const listener of stillListeners) listener(element, element.getAttribute(PENDING_ATTRIBUTE));
  }).observe(chatElement(), {
    subtree: true,
    childList: true,
    attributeFilter: ['mesid', 'is_system', SLOT_ATTRIBUTE, PENDING_ATTRIBUTE],
  });
  for (const name of HINTS) onHostEvent(name, tell);
  for (const name of STREAM_ENDS) onHostEvent(name, () => setTimeout(() => (redrawLeftovers(), tell())));
}

/** `chatsNamed` gives the chats that a deletion may concern, since the host tells only the name. */
export function onChatFileChange(
  listener: (change: ChatFileChange) => void,
  chatsNamed: (name: string) => ChatAddress[],
): void {
  const bare = (file: string): string => String(file).replace(/\.jsonl$/, '');
  onHostEvent(
    'CHAT_RENAMED',
    ({
      avatarId,
      groupId,
      oldFileName,
      newFileName,
    }: {
      avatarId?: string;
      groupId?: string | null;
      oldFileName: string;
      newFileName: string;
    }) => {
      const owner = { character: avatarId ?? null, group: groupId ? String(groupId) : null };
      listener({
        kind: 'renamed',
        from: { ...owner, name: bare(oldFileName) },
        to: { ...owner, name: bare(newFileName) },
      });
    },
  );
  onCharacterChange(listener);
  for (const event of ['CHAT_DELETED', 'GROUP_CHAT_DELETED']) {
    onHostEvent(event, async (file: string) => {
      for (const chat of chatsNamed(bare(file))) {
        if (!(await readChatFile(chat))) listener({ kind: 'deleted', chat });
      }
    });
  }
}

export function onCharacterChange(
  listener: (change: Extract<ChatFileChange, { kind: `character${string}` }>) => void,
): void {
  onHostEvent('CHARACTER_RENAMED', (from: string, to: string) => listener({ kind: 'characterRenamed', from, to }));
  onHostEvent(
    'CHARACTER_DELETED',
    ({ character }: { character?: { avatar: string } }) =>
      character && listener({ kind: 'characterDeleted', character: character.avatar }),
  );
}

/** The elements that stand for blocks, in order, with their tokens. */
export function slotElements(): [HTMLElement, string][] {
  const elements = chatElement().querySelectorAll<HTMLElement>(`.mes_text [${SLOT_ATTRIBUTE}]`);
  return [...elements].map((element) => [element, element.getAttribute(SLOT_ATTRIBUTE) as string]);
}

export function redrawAllMessages(): void {
  for (const element of chatElement().querySelectorAll(':scope > .mes')) redrawMessage(indexOf(element));
}

/** A stream that fails gets no final drawing, which would leave its stills for good. */
function redrawLeftovers(): void {
  if (isStreaming(context().chat.length - 1)) return;
  stopKeepingBlocks();
  const pending = chatElement().querySelectorAll(`[${PENDING_ATTRIBUTE}]`);
  for (const index of new Set([...pending].map(indexOf))) redrawMessage(index);
}

/** The `streaming` message changes thirty times a second, and matters only when its slots do. */
function matters(
  { type, target, attributeName, addedNodes, removedNodes }: MutationRecord,
  hasSlots: (index: number) => boolean,
  streaming: number | undefined,
): boolean {
  if (type === 'attributes') return attributeName !== PENDING_ATTRIBUTE;
  if (target === chatElement()) return true;
  const slot = `[${SLOT_ATTRIBUTE}]`;
  const text = (target as Element).closest('.mes_text');
  if (text && indexOf(text) !== streaming) return hasSlots(indexOf(text)) || text.querySelector(slot) !== null;
  return within([...addedNodes, ...removedNodes], text ? slot : '.mes_text').length > 0;
}

function changedStills({ target, attributeName, addedNodes }: MutationRecord, isStreaming: boolean): Element[] {
  if (attributeName !== PENDING_ATTRIBUTE) return isStreaming ? within([...addedNodes], `[${PENDING_ATTRIBUTE}]`) : [];
  return (target as Element).hasAttribute(SLOT_ATTRIBUTE) ? [] : [target as Element];
}

function within(nodes: Node[], selector: string): Element[] {
  const elements = nodes.filter((node) => node instanceof Element);
  return elements.flatMap((element) => (element.matches(selector) ? element : [...element.querySelectorAll(selector)]));
}
