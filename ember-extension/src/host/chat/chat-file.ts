// Looks at the open chat's file on the server, and saves the chat without being in the host's way.
//
// The host drops a save of its own that has waited a second for another, and saves whichever chat
// is open when its turn comes. So Ember posts the chat itself, under its name, and gives up as
// soon as the host starts a save: that one is later, and has all that ours had.

import type { ChatAddress, FileComparison } from '../../generated/protocol';
import { isBusy } from './busy';
import { context, type Message, type Metadata } from '../api/context';
import { host } from '../api/modules';
import { compareMessages } from './held-messages';
import { openChatFile, whileOpen } from './open-chat';
import { post } from '../api/server';

const POLL_MS = 20;

/** The metadata of the file as it was last seen. */
let seen: { isStillOpen: () => boolean; metadata: Metadata } | undefined;
let saving: AbortController | undefined;
/** The tables of chat variables that Ember has written to. */
const ownVariables = new WeakSet<object>();

export async function readChatFile({
  character,
  group,
  name,
}: ChatAddress): Promise<{ metadata: Metadata; messages: Message[] }> {
  const response = await (group
    ? post('/api/chats/group/get', { id: name })
    : post('/api/chats/get', { file_name: name, avatar_url: character }));
  const content: unknown = await response.json();
  const lines = (Array.isArray(content) ? content : []) as (Message & { chat_metadata?: Metadata })[];
  return {
    metadata: lines[0]?.chat_metadata ?? {},
    messages: lines.filter((line) => Object.hasOwn(Object(line) as object, 'mes')),
  };
}

/** Nothing for a chat without a file. */
export async function compareChatFile(): Promise<FileComparison | null> {
  const [address, isStillOpen] = [openChatFile(), whileOpen()];
  if (!address) return null;
  await until(() => !host.isChatSaving);
  const { metadata, messages } = await readChatFile(address);
  if (!isStillOpen()) return null;
  seen = { isStillOpen, metadata };
  return { ...compareMessages(messages), pages: metadata.ember?.pages ?? null };
}

export async function compareChatFileWhenIdle(): Promise<FileComparison | null> {
  const isStillOpen = whileOpen();
  await until(() => !isBusy() || !isStillOpen());
  return isStillOpen() ? compareChatFile() : null;
}

/** For what the journal holds too. Gives whether it saved. */
export function saveChatUnlessBusy(): Promise<boolean> | false {
  // Half a reply, with the host's made-up closers, is not worth saving, and the host saves the whole.
  return !isBusy() && !host.isChatSaving && upload(true);
}

/** For a change that only this tab knows of. The file must have been compared just before. */
export async function saveChat(): Promise<void> {
  const isStillOpen = whileOpen();
  await until(() => !host.isChatSaving);
  if (isStillOpen()) await upload(false);
}

export function noteVariablesWritten(table: object): void {
  ownVariables.add(table);
}

async function upload(endsWithChat: boolean): Promise<boolean> {
  const [address, isStillOpen] = [openChatFile(), whileOpen()];
  if (!address || !isStillOpen()) return false;
  saving?.abort();
  const controller = (saving = new AbortController());
  const watch = setInterval(() => (isStillOpen() ? host.isChatSaving : endsWithChat) && controller.abort(), POLL_MS);
  const chat = [{ chat_metadata: metadataToSave(), user_name: 'unused', character_name: 'unused' }, ...context().chat];
  const { character, group, name } = address;
  try {
    if (group) await post('/api/chats/group/save', { id: name, chat }, controller.signal);
    else
      await post(
        '/api/chats/save',
        { ch_name: context().name2, file_name: name, avatar_url: character, chat },
        controller.signal,
      );
    return true;
  } catch (error) {
    if (controller.signal.aborted) return false;
    throw error;
  } finally {
    clearInterval(watch);
  }
}

/** What is not Ember's stays as the file has it, since another tab may have changed it. */
function metadataToSave(): Metadata {
  const own = context().chatMetadata;
  const { ember, emberUndo, tainted, variables } = own;
  const hasWritten = ownVariables.has(Object(variables) as object);
  return {
    ...own,
    ...(seen?.isStillOpen() && seen.metadata),
    ...(ember && { ember }),
    ...(emberUndo && { emberUndo }),
    ...(tainted && { tainted }),
    ...(hasWritten && { variables }),
  };
}

async function until(holds: () => boolean): Promise<void> {
  while (!holds()) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
