// Lorebooks, read from and written to the server, since this tab's copy may be an old one.

import type { JsonValue, LorebookNames } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import type { TaskHandlers } from '../../runtime';
import { characterOf, extraBooksOf } from './characters';
import { context, currentAvatar, emitHostEvent } from '../api/context';
import { host } from '../api/modules';
import { whileOpen } from '../chat/open-chat';
import { post } from '../api/server';

export const lorebookTasks: TaskHandlers<'listLorebooks' | 'loadLorebook' | 'saveLorebook' | 'createChatLorebook'> = {
  listLorebooks({ card, message }) {
    const { chat, groupId } = context();
    return lorebooksOf(card ?? (groupId ? chat[message]?.original_avatar : currentAvatar()));
  },
  loadLorebook: ({ name }) => loadLorebook(name),
  saveLorebook: ({ name, file }) => saveLorebook(name, file),
  async createChatLorebook({ name: wanted }) {
    const isStillOpen = whileOpen();
    const name = await createLorebook(wanted, { entries: {} });
    if (!isStillOpen()) throw new Failure(phrase`the chat closed before it got its lorebook`);
    context().chatMetadata.world_info = name;
    document.querySelector('.chat_lorebook_button')?.classList.add('world_set');
    return name;
  },
};

/** Those of this character and of the open chat that exist. */
export function lorebooksOf(avatar: string | null | undefined): LorebookNames {
  const { chatMetadata, getWorldInfoNames } = context();
  const all = getWorldInfoNames();
  const existing = (name: unknown): string | null => all.find((each) => each === name) ?? null;
  return {
    primary: existing(characterOf(avatar)?.data?.extensions?.['world']),
    additional: extraBooksOf(avatar).filter(existing),
    chat: existing(chatMetadata.world_info),
  };
}

/** Under a free name like the wanted one, which it gives. */
export async function createLorebook(wanted: string, data: JsonValue): Promise<string> {
  await context().updateWorldInfoList();
  // The server's disk may not tell upper case from lower.
  const taken = new Set(
    context()
      .getWorldInfoNames()
      .map((each) => each.toLowerCase()),
  );
  let name = wanted;
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${wanted} ${number}`;
  await saveLorebook(name, data);
  await context().updateWorldInfoList();
  return name;
}

export async function loadLorebook(name: string): Promise<JsonValue> {
  return (await (await post('/api/worldinfo/get', { name })).json()) as JsonValue;
}

/** The host's own function does not say when the server refuses. */
export async function saveLorebook(name: string, data: JsonValue): Promise<void> {
  await post('/api/worldinfo/edit', { name, data });
  host.worldInfoCache.set(name, data);
  context().reloadWorldInfoEditor(name);
  await emitHostEvent('WORLDINFO_UPDATED', name, data);
}
