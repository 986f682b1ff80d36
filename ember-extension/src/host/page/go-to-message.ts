// Opens a chat and brings one of its messages into view.

import type { ChatAddress } from '../../generated/protocol';
import { isBusy } from '../chat/busy';
import { readChatFile } from '../chat/chat-file';
import { chatElement, context, currentAvatar, markIn } from '../api/context';
import { host } from '../api/modules';
import { indexOf } from '../chat/messages';

/** `busy` and `gone` say why it could not. */
export async function goToMessage(address: ChatAddress, stamp: string): Promise<'shown' | 'busy' | 'gone'> {
  if (!isOpen(address)) {
    if (isBusy()) return 'busy';
    // The host would make a new chat of that name.
    if (!(await readChatFile(address))) return 'gone';
    await open(address);
  }
  const index = context().chat.findIndex(({ extra, swipe_info: swipes }) =>
    [extra, ...(swipes ?? []).map((swipe) => swipe?.extra)].some((each) => markIn(each)?.stamp === stamp),
  );
  if (index < 0 || !isOpen(address)) return 'gone';
  const first = indexOf(chatElement().querySelector('.mes') as Element);
  if (index < first) await host.showMoreMessages(first - index);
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
  if (group) await host.openGroupById(group);
  else await host.selectCharacterById(context().characters.findIndex(({ avatar }) => avatar === character));
  if (isOpen(address) || name === null) return;
  await (group ? host.openGroupChat(group, name) : currentAvatar() === character && host.openCharacterChat(name));
}
