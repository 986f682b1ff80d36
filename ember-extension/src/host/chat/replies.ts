// Has the host write, rewrite, continue or swipe a reply, and says where that went wrong.

import type { BrokenReply, ReplyWay, Task } from '../../generated/protocol';
import { refresh } from '../../page/watch';
import { causeOf, Failure, phrase } from '../../phrase';
import { context, emitHostEvent, onHostEvent } from '../api/context';
import { host } from '../api/modules';
import { rearrange } from '../page/chat-view';
import { keepWayBack } from './chat-undo';

type Wanted = Extract<Task, { kind: 'generate' }>;

export async function askForReply({ way, replace, member }: Wanted): Promise<BrokenReply | undefined> {
  const { streamingProcessor: earlierStream, eventSource, eventTypes } = context();
  const controller = new AbortController();
  // The host's swipe does this itself. Its other buttons do it first too, as it counts as busy only some awaits later.
  const isSwipe = way === 'swipe' || way === 'swipeBack';
  if (!isSwipe) {
    host.setSendButtonState(true);
    context().swipe.hide();
  }
  if (replace) await deleteLast(1, false);
  else if (way === 'regenerate') await deleteLast(lengthOfLastReply(), true);

  const start = context().chat.length;
  let latest: Omit<BrokenReply, 'cause'> = { from: start, member: null };
  const noteSpeaker = (character: number): void => {
    const { chat, characters, groups, groupId } = context();
    const number = groups.find(({ id }) => id === groupId)?.members.indexOf(characters[character]?.avatar ?? '');
    if (chat.length > start) latest = { from: chat.length, member: String(number) };
  };
  onHostEvent('GROUP_MEMBER_DRAFTED', noteSpeaker);
  try {
    await run(way, replace, member, controller);
    // The host only toasts a stream that breaks off, and leaves its processor behind.
    const stream = context().streamingProcessor;
    if (stream && stream !== earlierStream && stream.isStopped && !stream.isFinished)
      throw new Failure(phrase`the reply broke off`);
    return undefined;
  } catch (error) {
    host.setSendButtonState(false);
    // Stop is the user's choice and no failure. The host aborts with a bare string.
    const stopped = controller.signal.aborted || typeof error === 'string' || (error as Error).name === 'AbortError';
    return stopped ? undefined : { cause: causeOf(error), ...latest };
  } finally {
    eventSource.removeListener(eventTypes['GROUP_MEMBER_DRAFTED'] as string, noteSpeaker);
    context().swipe.show();
    refresh();
  }
}

function run(way: ReplyWay, replace: boolean, member: string | null, controller: AbortController): Promise<unknown> {
  const { chat, groupId, swipe, generate } = context();
  if (way === 'swipe' || way === 'swipeBack')
    return swipe.to(null, way === 'swipe' ? 'right' : 'left', { source: 'slash_command' });
  const isAgain = replace || way === 'regenerate';
  const type = way === 'continue' ? way : isAgain && !groupId && chat.at(-1)?.is_user ? 'regenerate' : 'normal';
  // A depth keeps the host from sending the draft, and from running it as a command.
  if (!groupId) return generate(type, type === 'regenerate' ? {} : { depth: 1 });
  host.setExternalAbortController(controller);
  const speaker = member ? host.findGroupMemberId(member) : undefined;
  return host.generateGroupWrapper(true, type, { depth: 1, signal: controller.signal, force_chid: speaker });
}

/** In a group, all who spoke in the last round. The greeting is never replaced. */
function lengthOfLastReply(): number {
  const { chat, groupId } = context();
  const round = chat.at(-1)?.extra?.['gen_id'];
  const before = chat.findLastIndex(
    ({ is_user, is_system, extra }, index) =>
      index === 0 ||
      is_user ||
      is_system ||
      (index < chat.length - 1 && !(groupId && round && extra?.['gen_id'] === round)),
  );
  return chat.length - 1 - before;
}

/** The host's own regeneration would leave no way back to the reply and its swipes. */
async function deleteLast(count: number, canBeUndone: boolean): Promise<void> {
  if (count === 0) return;
  const before = [...context().chat];
  rearrange((chat) => chat.splice(-count));
  if (canBeUndone) keepWayBack(before, new Map());
  refresh();
  await emitHostEvent('MESSAGE_DELETED', context().chat.length);
}
