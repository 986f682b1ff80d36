// Sends a message and asks for a reply, without touching the composer.

import type { PreparedTurn, Translatable } from '../../generated/protocol';
import { causeOf, Failure, phrase } from '../../phrase';
import type { TaskHandlers } from '../../runtime';
import { compareChatFile, saveChat } from './chat-file';
import { context, emitHostEvent, type Message } from '../api/context';
import { host } from '../api/modules';
import { whileOpen } from './open-chat';
import { asTyped } from '../prompt/regex-scripts';
import { duringMove } from '../page/during-move';
import { askForReply } from './replies';

export const turnTasks: TaskHandlers<'prepareTurn' | 'sendMessage' | 'generate'> = {
  async prepareTurn({ text, compareFile }): Promise<PreparedTurn> {
    const file = compareFile ? await compareChatFile() : null;
    const last = context().chat.at(-1);
    return { file, text: text === null ? null : asTyped(text), unanswered: last?.is_user ? last.mes : null };
  },
  sendMessage: ({ text, view }) => duringMove(view, () => sendMessage(text)),
  generate: (task) => duringMove(task.view, () => askForReply(task)),
};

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
