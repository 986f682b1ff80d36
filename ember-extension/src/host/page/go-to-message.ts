// Opens a chat and brings one of its messages into view.

import { openCharacterChat, selectCharacterById, showMoreMessages } from '/script.js';
import { openGroupById, openGroupChat } from '/scripts/group-chats.js';

import type { ChatAddress } from '../../generated/protocol';
import { isBusy } from '../chat/busy';
import { readChatFile } from '../chat/chat-file';
import { chatElement, context, currentAvatar, markIn } from '../api/context';
import { indexOf } from '../chat/messages';

/** `busy` and `gone` say why it could not. */
export async function goToMessage(address: ChatAddress, stamp: string): Promise<'shown' | 'busy' | 'gone'> {
  if (!isOpen(address)) {
    if (isBusy()) return 'busy';
    // The host would make a new chat of that name.
    if ((await readChatFile(address)).messages.length === 0) return 'gone';
    await open(address);
  }
  const index = context().chat.findIndex(({ extra, swipe_info: swipes }) =>
    [extra, ...(swipes ?? []).map((swipe) => swipe?.extra)].some((each) => markIn(each)?.stamp === stamp),
  );
  if (index < 0 || !isOpen(address)) return 'gone';
  const first = indexOf(chatElement().querySelector('.mes') as Element);
  if (index < first) await showMoreMessages(first - index);
  document.querySelector<HTMLElement>('#extensions-settings-button:has(.openDrawer) .drawer-toggle')?.click();
  // After the host's own scroll to the end of a chat that it has opened.
  await new Promise(requestAnimationFrame);
  chatElement().querySelector(`.mes[mesid="${index}"]`)?.scrollIntoView({ block: 'start' });
  return 'shown';
}

function isOpen({ character, group, name }: ChatAddress): boolean {
  const { groupId, getCurrentChatId } = context();
  return getCurrentChatId() === name && (group ? groupId === group : !groupId && currentAvatar() === character);
}

async function open(address: ChatAddress): Promise<void> {
  const { character, group, name } = address;
  if (group) await openGroupById(group);
  else await selectCharacterById(context().characters.findIndex(({ avatar }) => avatar === character));
  if (isOpen(address) || name === null) return;
  await (group ? openGroupChat(group, name) : currentAvatar() === character && openCharacterChat(name));
}
