// Sends a message and starts a generation, without touching the composer.

import type { PreparedTurn, Translatable } from '../../generated/protocol';
import { refresh } from '../../page/watch';
import { causeOf, Failure, phrase } from '../../phrase';
import type { TaskHandlers } from '../../runtime';
import { leaveFullScreen } from '../../ui/block-element';
import { compareChatFile, saveChat } from './chat-file';
import { context, emitHostEvent, type Message } from '../api/context';
import { host } from '../api/modules';
import { whileOpen } from './open-chat';
import { asTyped } from '../prompt/regex-scripts';
import { followReply } from '../page/scroll';

export const turnTasks: TaskHandlers<'prepareTurn' | 'sendMessage' | 'generate'> = {
  prepareTurn: async ({ text, compareFile }): Promise<PreparedTurn> => ({
    file: compareFile ? await compareChatFile() : null,
    text: text === null ? null : asTyped(text),
  }),
  sendMessage({ text }) {
    showTheChat();
    return sendMessage(text);
  },
  generate({ replace, member }) {
    showTheChat();
    return generate(replace, member);
  },
};

function showTheChat(): void {
  leaveFullScreen();
  followReply();
}

/** The host's own function would expand macros and take the composer's pending attachment. */
async function sendMessage(text: string): Promise<Translatable | undefined> {
  const isStillOpen = whileOpen();
  const { chat, chatMetadata, name1, powerUserSettings, getThumbnailUrl, addOneMessage } = context();
  const message: Message = {
    name: name1,
    is_user: true,
    is_system: false,
    send_date: host.getMessageTimeStamp(),
    mes: text,
    extra: {},
  };
  if (host.user_avatar in powerUserSettings.personas)
    message.force_avatar = getThumbnailUrl('persona', host.user_avatar);
  chatMetadata.tainted = true;
  const index = chat.push(message) - 1;
  await emitHostEvent('MESSAGE_SENT', index);
  if (!isStillOpen()) throw new Failure(phrase`the chat closed before the message was sent`);
  addOneMessage(message);
  await emitHostEvent('USER_MESSAGE_RENDERED', index);
  return saveChat().then(() => undefined, causeOf);
}

async function generate(replace: boolean, member: string | null): Promise<void> {
  const { groupId, swipe, generate, streamingProcessor: earlierStream } = context();
  const controller = new AbortController();
  const type = replace && !groupId ? 'regenerate' : 'normal';
  // The host counts as busy only some awaits later; its own buttons set this first, too.
  host.setSendButtonState(true);
  swipe.hide();
  try {
    // A depth keeps the host from sending the draft, and from running it as a command.
    if (groupId) {
      host.setExternalAbortController(controller);
      const speaker = member ? host.findGroupMemberId(member) : undefined;
      await host.generateGroupWrapper(true, type, { depth: 1, signal: controller.signal, force_chid: speaker });
    } else {
      await generate(type, type === 'normal' ? { depth: 1 } : {});
    }
  } catch (error) {
    host.setSendButtonState(false);
    // Stop is the user's choice and no failure. The host aborts with a bare string.
    const stopped = controller.signal.aborted || typeof error === 'string' || (error as Error).name === 'AbortError';
    if (!stopped) throw error;
  } finally {
    swipe.show();
    refresh();
  }
  // The host only toasts a stream that breaks off, and leaves its processor behind.
  const stream = context().streamingProcessor;
  if (stream && stream !== earlierStream && stream.isStopped && !stream.isFinished)
    throw new Failure(phrase`the reply broke off`);
}
