// Sends a message and starts a generation, without touching the composer.

import { isGenerating, setExternalAbortController, setSendButtonState, user_avatar } from '/script.js';
import { generateGroupWrapper } from '/scripts/group-chats.js';
import { getMessageTimeStamp } from '/scripts/RossAscends-mods.js';

import type { HostState } from '../generated/protocol';
import { context, emitHostEvent, type Message } from './context';
import { whileOpen } from './open-chat';
import { saveNow } from './saving';

export function isBusy(): boolean {
  return isGenerating() || context().swipe.state() !== 'none';
}

export function hostState(): HostState {
  const { onlineStatus, groups, groupId, characters } = context();
  const group = groups.find(({ id }) => id === groupId);
  // When nobody in a group can speak, the host sends the user's draft instead.
  const speaks = (member: string): boolean =>
    !group?.disabled_members.includes(member) && characters.some(({ avatar }) => avatar === member);
  return { busy: isBusy(), canGenerate: onlineStatus !== 'no_connection' && (group?.members.some(speaks) ?? true) };
}

/** The host's own function would expand macros and take the composer's pending attachment. */
export async function sendMessage(text: string): Promise<void> {
  const isStillOpen = whileOpen();
  const { chat, chatMetadata, name1, powerUserSettings, getThumbnailUrl, addOneMessage } = context();
  const message: Message = { name: name1, is_user: true, is_system: false, send_date: getMessageTimeStamp(), mes: text, extra: {} };
  if (user_avatar in powerUserSettings.personas) message.force_avatar = getThumbnailUrl('persona', user_avatar);
  chatMetadata.tainted = true;
  const index = chat.push(message) - 1;
  await emitHostEvent('MESSAGE_SENT', index);
  if (!isStillOpen()) throw new Error('the chat closed before the message was sent');
  addOneMessage(message);
  await emitHostEvent('USER_MESSAGE_RENDERED', index);
  await saveNow(isStillOpen);
}

export async function generate(): Promise<void> {
  const { groupId, swipe, generate } = context();
  const controller = new AbortController();
  // The host counts as busy only some awaits later; its own buttons set this first, too.
  setSendButtonState(true);
  swipe.hide();
  try {
    // A depth keeps the host from sending the draft, and from running it as a command.
    if (groupId) {
      setExternalAbortController(controller);
      await generateGroupWrapper(true, 'normal', { depth: 1, signal: controller.signal });
    } else {
      await generate('normal', { depth: 1 });
    }
  } catch (error) {
    setSendButtonState(false);
    // Stop is the user's choice and no failure. The host aborts with a bare string.
    const stopped = controller.signal.aborted || typeof error === 'string' || (error as Error).name === 'AbortError';
    if (!stopped) throw error;
  } finally {
    swipe.show();
  }
}
