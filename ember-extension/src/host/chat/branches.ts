// Makes and opens branches and checkpoints for an app, with the host's own functions.

import type { ChatLink } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import type { TaskHandlers } from '../../runtime';
import { context } from '../api/context';
import { host } from '../api/modules';
import { branchesOf } from './branch-parents';
import { whileOpen } from './open-chat';
import { storySettled } from './story';

export const branchTasks: TaskHandlers<'makeBranch' | 'makeCheckpoint' | 'openLinkedChat'> = {
  makeBranch: ({ message }) => copyChat(() => host.branchChat(message)),
  makeCheckpoint: ({ message, name }) =>
    copyChat(() => host.createNewBookmark(message, { forceName: name && `${name} - ${host.humanizedDateTime()}` })),
  async openLinkedChat({ link }) {
    const name = linkedChat(link);
    if (typeof name !== 'string') throw new Failure(phrase`this chat has no such checkpoint, branch or parent`);
    const { groupId } = context();
    await (groupId ? host.openGroupChat(groupId, name) : host.openCharacterChat(name));
    return name;
  },
};

async function copyChat(copy: () => Promise<string | null>): Promise<string> {
  const isStillOpen = whileOpen();
  await storySettled();
  if (!isStillOpen()) throw new Failure(phrase`the chat closed first`);
  const name = await copy();
  if (name === null) throw new Failure(phrase`SillyTavern could not copy the chat`);
  return name;
}

function linkedChat(link: ChatLink): unknown {
  const { chat, chatMetadata } = context();
  switch (link.by) {
    case 'parent':
      return chatMetadata.main_chat;
    case 'message':
      return chat[link.message]?.extra?.['bookmark_link'];
    case 'name':
      return [chatMetadata.main_chat, ...branchesOf(chat)].find((name) => name === link.name);
  }
}
