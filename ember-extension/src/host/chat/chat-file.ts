// Looks at a chat's file on the server, and saves the chat without being in the host's way.
//
// The host drops a save of its own that has waited a second for another, and saves whichever chat
// is open when its turn comes. So Ember posts the chat itself, under its name, and gives up as
// soon as the host starts a save: that one is later, and has all that ours had.

import { chatFileName, fileVerdict } from '../../generated/ember_wasm';
import type { ChatAddress, FileComparison, FileSummary } from '../../generated/protocol';
import { decode, encode, send } from '../../runtime';
import { context, type Message, type Metadata } from '../api/context';
import { host } from '../api/modules';
import { fetchUnwatched } from '../api/requests';
import { checked, post } from '../api/server';
import { isBusy } from './busy';
import {
  heldChat,
  isInHost,
  markIn,
  noteSaving,
  printOf,
  summaryOf,
  type ChatContent,
  type HeldChat,
} from './held-chats';

/** One row of the server's list of recent chats. */
interface Listed {
  file_name: string;
  avatar?: string;
  group?: string;
  chat_items: number;
  mes: string;
  last_mes: string | number;
  chat_metadata?: Metadata;
}

export const SAVE_PATHS = { character: '/api/chats/save', group: '/api/chats/group/save' };

const POLL_MS = 20;
/** A request that hangs would keep the next from being made. An upload gets a millisecond more for each 20 bytes. */
const PATIENCE_MS = 30_000;
/** Browsers let requests of 64 KB in all outlive their page. */
const KEEPALIVE_BYTES = 60_000;
/** No longer chat can be packed into that. */
const WORTH_PACKING = 1_000_000;

/** By the address of their chats, since a chat that has been opened again has the same file. */
const uploads = new Map<string, { controller: AbortController; outlivesPage: boolean }>();

/** Nothing if there is no such file. */
export async function readChatFile({ character, group, name }: ChatAddress): Promise<ChatContent | undefined> {
  const response = await (group
    ? post('/api/chats/group/get', { id: name })
    : post('/api/chats/get', { file_name: name, avatar_url: character }));
  const content: unknown = await response.json();
  if (!Array.isArray(content) || content.length === 0) return undefined;
  const lines = content as (Message & { chat_metadata?: Metadata })[];
  // Only an old group's chat can lack the header.
  const hasHeader = !group || Object.hasOwn(Object(lines[0]) as object, 'chat_metadata');
  return { metadata: lines[0]?.chat_metadata ?? {}, messages: lines.slice(Number(hasHeader)) };
}

/** Fetches the file's header and the end of its last line, and the rest only if those leave a doubt. */
export async function lookAtFile(chat: HeldChat): Promise<FileComparison> {
  const listed = await listedAs(chat.address);
  const compared = (file: FileSummary | null): FileComparison => ({
    file,
    known: chat.known,
    pages: listed?.chat_metadata?.ember?.pages ?? null,
  });
  if (!listed) return compared(null);
  const glimpse = {
    mark: markIn(listed.chat_metadata ?? {}),
    messages: listed.chat_items,
    last: printOf({ mes: listed.mes, send_date: listed.last_mes }),
  };
  const verdictOn = (file: FileSummary): string => decode(fileVerdict(encode(compared(file))));
  if (verdictOn(glimpse) === 'endsDifferently') {
    const whole = await readChatFile(chat.address);
    if (whole && verdictOn(summaryOf(whole)) === 'known') chat.known.push(glimpse);
  }
  chat.isBehind ||= verdictOn(glimpse) !== 'known';
  return compared(glimpse);
}

/** Nothing for a chat without a file, or one that closes meanwhile. A newer file is loaded soon after. */
export async function compareChatFile(): Promise<FileComparison | null> {
  const chat = heldChat();
  await until(() => !host.isChatSaving);
  return chat ? lookAtOpenChat(chat) : null;
}

export async function compareChatFileWhenIdle(): Promise<FileComparison | null> {
  const chat = heldChat();
  await until(() => !chat || !isInHost(chat) || !isBusy());
  return chat && isInHost(chat) ? compareChatFile() : null;
}

export async function lookAtOpenChat(chat: HeldChat): Promise<FileComparison | null> {
  const file = await lookAtFile(chat);
  if (!isInHost(chat)) return null;
  send({ kind: 'chatFile', event: { kind: 'seen', file } });
  return file;
}

/** For what the journal holds too. Gives whether it saved. */
export function saveChatUnlessBusy(): Promise<boolean> | false {
  const chat = heldChat();
  // Half a reply, with the host's made-up closers, is not worth saving, and the host saves the whole.
  return chat !== undefined && !isBusy() && !host.isChatSaving && upload(chat);
}

/** For a change that only this tab knows of. The file must have been compared just before. A failure is tried again. */
export async function saveChat(): Promise<void> {
  const chat = heldChat();
  await until(() => !host.isChatSaving);
  if (!chat) return;
  try {
    await upload(isInHost(chat) ? (heldChat() ?? chat) : chat);
  } catch (error) {
    if (isInHost(chat)) send({ kind: 'chatFile', event: { kind: 'unsaved' } });
    throw error;
  }
}

/** Gives whether it saved, and not gave way to a later save. */
export async function upload(chat: HeldChat): Promise<boolean> {
  if (chat.isBehind) return false;
  const { address, metadata, messages, speaker } = chat;
  // The host replaces the greeting of an untouched chat whenever its character is saved.
  metadata.tainted = true;
  const lines = [{ chat_metadata: metadata, user_name: 'unused', character_name: 'unused' }, ...messages];
  const json = JSON.stringify(
    address.group
      ? { id: address.name, chat: lines }
      : { ch_name: speaker, file_name: address.name, avatar_url: address.character, chat: lines },
  );
  const noteSaved = noteSaving(chat);
  const isUrgent = document.hidden || isPageGoing();
  const packed = isUrgent ? pack(json) : undefined;
  const outlivesPage = packed !== undefined || json.length * 3 < KEEPALIVE_BYTES;
  const [key, own] = [JSON.stringify(address), { controller: new AbortController(), outlivesPage }];
  giveUpUpload(address);
  uploads.set(key, own);
  const timeout = AbortSignal.timeout(PATIENCE_MS + Math.ceil(json.length / 20));
  const timeOut = (): void => own.controller.abort(timeout.reason);
  timeout.addEventListener('abort', timeOut);
  try {
    const plain = {
      method: 'POST',
      headers: { ...context().getRequestHeaders(), ...(packed && { 'Content-Encoding': 'gzip' }) },
      body: packed ?? json,
      keepalive: outlivesPage,
      signal: own.controller.signal,
    };
    // The host compresses only if it is set up to, and takes its time.
    const request = isUrgent || outlivesPage ? plain : await host.compressRequest(plain);
    checked(await fetchUnwatched(address.group ? SAVE_PATHS.group : SAVE_PATHS.character, request));
    noteSaved();
    return true;
  } catch (error) {
    if (own.controller.signal.aborted && !timeout.aborted) return false;
    throw error;
  } finally {
    timeout.removeEventListener('abort', timeOut);
    if (uploads.get(key) === own) uploads.delete(key);
  }
}

export function giveUpUpload(address: ChatAddress): void {
  uploads.get(JSON.stringify(address))?.controller.abort();
}

/** Whether closing the page now would cut off a save. */
export function needsThePage(): boolean {
  return [...uploads.values()].some(({ outlivesPage, controller }) => !outlivesPage && !controller.signal.aborted);
}

export async function until(holds: () => boolean): Promise<void> {
  while (!holds()) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}

/** The list of recent chats is the one request that can be narrowed to one file, by pinning it. */
async function listedAs({ character, group, name }: ChatAddress): Promise<Listed | undefined> {
  const wanted = { file_name: `${chatFileName(name ?? '')}.jsonl`, avatar: character, group };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await post('/api/chats/recent', { max: 0, pinned: [wanted], metadata: true }, signal);
  // In the place of a file that is not there it gives the latest one.
  return ((await response.json()) as Listed[]).find(
    (row) => row.file_name === wanted.file_name && (group ? String(row.group) === group : row.avatar === character),
  );
}

function isPageGoing(): boolean {
  return ['beforeunload', 'pagehide'].includes(window.event?.type ?? '');
}

function pack(json: string): Uint8Array<ArrayBuffer> | undefined {
  const packed = json.length < WORTH_PACKING ? host.gzipSync(new TextEncoder().encode(json)) : undefined;
  return packed && packed.length < KEEPALIVE_BYTES ? packed : undefined;
}
