// Tells the runtime what is in the page, whenever that may have changed.

import { chatKey } from '../generated/ember_wasm';
import type { ChatFileChange, MessageView } from '../generated/protocol';
import { noteBranchPoints, takeParent } from '../host/chat/branch-parents';
import { watchCharacters } from '../host/data/card-identity';
import { changedCards, onCardChange } from '../host/data/cards';
import { context, externalMediaAllowed } from '../host/api/context';
import { heldChat, watchEmptyChats } from '../host/chat/held-chats';
import { indexOf, revisionOf } from '../host/chat/messages';
import { forgetMirror, takeDelta } from '../host/chat/mirror';
import { chatHasChanged, isChatOpen, openLoadedChat } from '../host/chat/open-chat';
import { onChatFileChange, onPageChange, redrawAllMessages, watchPage } from '../host/page/page-changes';
import { isStreaming } from '../host/page/streaming';
import { onSwipeKey } from '../host/page/swipe-keys';
import { journalChats, journalOf } from '../io/journal';
import { decode, encode, send, withEngine } from '../runtime';
import { status } from '../status';
import { watchStills } from './stills';
import { claimArrowKey, collectSlots, dropAllSlots, type Slot } from './slots';

/** The revision that the runtime last heard of, for each message that has slots. */
let reported = new Map<number, number>();
let openKey: string | undefined;

export function watchChat(): void {
  watchEmptyChats();
  onPageChange(refresh);
  watchPage((index) => reported.has(index));
  watchStills();
  onSwipeKey(claimArrowKey);
  onCardChange(refresh);
  watchCharacters((characters) => send({ kind: 'characters', characters }));
  onChatFileChange(followChatFiles, (name) =>
    decode(withEngine((engine) => engine.chatsNamed(name, encode(journalChats())))),
  );
  // Ember can be installed, or slow to load, with a chat already drawn.
  startOver();
}

export function refresh(): void {
  if (chatHasChanged()) return reopen();
  // Between two chats the host's list is empty, which says nothing about either.
  if (!isChatOpen()) return;
  // By the time that the chat is seen to have been left, the host may have let go of its messages.
  heldChat();
  noteBranchPoints();
  reportCards(false);
  const { chat } = context();
  const slots = collectSlots();
  const messages: MessageView[] = [];
  reported = new Map();
  for (const [index, own] of [...slots].sort(([one], [other]) => one - other)) {
    const message = chat[index];
    if (!message) continue;
    reported.set(index, revisionOf(message));
    messages.push({ index, streaming: index === chat.length - 1 && isStreaming(index), slots: own });
  }
  send({ kind: 'page', page: { chat: takeDelta(), messages, externalMedia: externalMediaAllowed() } });
}

/** Before an app's call is heard: its message may have changed without a trace in the page. */
export function refreshIfStale({ element, isCardPart }: Slot): void {
  const index = indexOf(element);
  const message = context().chat[index];
  if (isCardPart) return void (chatHasChanged() && refresh());
  if (chatHasChanged() || !element.isConnected || !message || reported.get(index) !== revisionOf(message)) refresh();
}

/** Draws every message again and starts its apps anew, as after a change of settings. */
export function startOver(): void {
  redrawAllMessages();
  if (status.phase !== 'failed') reopen();
}

function reopen(): void {
  send({ kind: 'chatClosed' });
  dropAllSlots();
  forgetMirror();
  const chat = openLoadedChat();
  openKey = chat && chatKey(encode(chat.address));
  if (!chat) return;
  const journal = openKey === undefined ? [] : journalOf(openKey);
  send({ kind: 'chatOpened', chat: { ...chat, journal, branchOf: takeParent(chat.address) } });
  reportCards(true);
  refresh();
}

function reportCards(opening: boolean): void {
  const changed = changedCards(opening);
  if (changed) send({ kind: 'cards', ...changed });
}

/** The host opens a renamed chat before it says so, when its lines are still under the old name. */
function followChatFiles(change: ChatFileChange): void {
  const lines = (): number => (openKey === undefined ? 0 : journalOf(openKey).length);
  const before = lines();
  send({ kind: 'chatFilesChanged', change, journalChats: journalChats() });
  if (lines() > before) reopen();
}
