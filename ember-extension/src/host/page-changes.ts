// The signs by which the host's page and chat files may have changed.

import type { ChatAddress, ChatFileChange } from '../generated/protocol';
import { readChatFile } from './chat-file';
import { chatElement, context, onHostEvent } from './context';
import { isStreaming, PENDING_ATTRIBUTE, SLOT_ATTRIBUTE } from './formatter';
import { noteHeldMessages } from './held-messages';
import { indexOf, redrawMessage } from './messages';

/** Things that change a message or a setting, but not always the page. */
const HINTS = [
  'CHAT_CHANGED',
  'MESSAGE_SWIPED',
  'MESSAGE_DELETED',
  'MESSAGE_UPDATED',
  'MESSAGE_SWIPE_DELETED',
  'SETTINGS_UPDATED',
];
const NEW_TEXTS = ['MESSAGE_SENT', 'MESSAGE_RECEIVED', 'CHARACTER_MESSAGE_RENDERED'];
const STREAM_ENDS = ['GENERATION_ENDED', 'GENERATION_STOPPED', 'GROUP_WRAPPER_FINISHED'];

/** `hasSlots` says whether the message at a position was last seen with any. */
export function onPageChange(listener: () => void, hasSlots: (index: number) => boolean): void {
  new MutationObserver((records) => {
    if (records.some((record) => matters(record, hasSlots))) listener();
  }).observe(chatElement(), {
    subtree: true,
    childList: true,
    attributeFilter: ['mesid', 'is_system', SLOT_ATTRIBUTE],
  });
  for (const name of HINTS) onHostEvent(name, listener);
}

export function watchNewTexts(): void {
  for (const name of STREAM_ENDS) onHostEvent(name, () => setTimeout(redrawLeftovers));
  // A message may have been saved as it is now, and other listeners go on to change it.
  const { eventSource, eventTypes } = context();
  for (const name of NEW_TEXTS) eventSource.makeFirst(eventTypes[name] as string, () => noteHeldMessages());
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
        if ((await readChatFile(chat)).messages.length === 0) listener({ kind: 'deleted', chat });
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

/** A stream that fails gets no final drawing, which would leave its placeholders for good. */
function redrawLeftovers(): void {
  const pending = chatElement().querySelectorAll(`[${PENDING_ATTRIBUTE}]`);
  for (const index of new Set([...pending].map(indexOf))) {
    if (!isStreaming(index)) redrawMessage(index);
  }
}

/** A streaming message changes thirty times a second, and has no slots. */
function matters(
  { type, target, addedNodes, removedNodes }: MutationRecord,
  hasSlots: (index: number) => boolean,
): boolean {
  if (type === 'attributes' || target === chatElement()) return true;
  const text = (target as Element).closest('.mes_text');
  if (text) return hasSlots(indexOf(text)) || text.querySelector(`[${SLOT_ATTRIBUTE}]`) !== null;
  return [...addedNodes, ...removedNodes].some(
    (node) => node instanceof Element && node.matches('.mes_text, :has(.mes_text)'),
  );
}
