// Does the runtime's work on chat files, and keeps the host from writing over one that has moved on.
//
// The host announces no save, and any extension or command can cause one. So its request is the
// last line: it waits for a look at the file, and is dropped if that is newer. A generation is
// checked before it starts, and a tab when it comes back into use, so that it seldom comes to that.

import type { ChatFileEvent, Effect, FileComparison } from '../../generated/protocol';
import { send } from '../../runtime';
import { onHostEventFirst } from '../api/context';
import { host } from '../api/modules';
import { watchRequests } from '../api/requests';
import { t, toast } from '../api/widgets';
import { onReturn } from '../page/returning';
import { catchUp, catchUpWhenIdle, isUserAtWork, putOffCatchingUp } from './catch-up';
import {
  compareChatFileWhenIdle,
  giveUpUpload,
  lookAtFile,
  lookAtOpenChat,
  needsThePage,
  SAVE_PATHS,
  saveChatUnlessBusy,
  upload,
} from './chat-file';
import { heldChat, isInHost, leftChat, noteSaving, type HeldChat } from './held-chats';

/** The first save that comes this soon after a look belongs to the same action. */
const SAME_ACTION_MS = 500;
/** The host waits no longer for a look, and then goes on as it would without Ember. */
const PATIENCE_MS = 5_000;
/** These add to the chat's end, whatever that is. Any other generation is meant for the message on screen. */
const ADDING = [undefined, 'normal', 'impersonate'];

let latest: { chat: HeldChat; done: Promise<unknown>; endedAt: number } | undefined;

export function workOnChatFile({ left, work }: Extract<Effect, { kind: 'chatFile' }>): unknown {
  if (left === null)
    return { look: compareChatFileWhenIdle, save: saveChatUnlessBusy, catchUp: catchUpWhenIdle }[work]();
  const chat = leftChat(left);
  if (!chat) return { file: null, known: [], pages: null } satisfies FileComparison;
  return work === 'save' ? upload(chat) : lookAtFile(chat);
}

export function watchChatSaves(): void {
  watchRequests(Object.values(SAVE_PATHS), guardSave);
  onHostEventFirst('GENERATION_STARTED', beforeGeneration);

  onReturn(() => {
    tell({ kind: 'reachable' });
    void look(heldChat(), SAME_ACTION_MS);
  });
  document.addEventListener('visibilitychange', () => document.hidden && tell({ kind: 'hidden' }));
  addEventListener('pagehide', () => tell({ kind: 'hidden' }));
  addEventListener('beforeunload', (event) => {
    tell({ kind: 'hidden' });
    // As the host does during a save of its own.
    if (needsThePage()) event.preventDefault();
  });
}

async function guardSave(body: unknown, request: () => Promise<Response>): Promise<Response> {
  const chat = heldChat();
  if (!chat || !isFor(chat, body)) return request();
  const noteSaved = noteSaving(chat);
  giveUpUpload(chat.address);
  tell({ kind: 'hostSaving' });
  await look(chat, SAME_ACTION_MS);
  latest = undefined;
  // What it would have saved goes into the newer chat as that is loaded.
  if (chat.isBehind) return Response.json({ ok: true });
  const tryAgain = (): unknown => isInHost(chat) && tell({ kind: 'unsaved' });
  const response = await request().catch((error: unknown) => {
    tryAgain();
    throw error;
  });
  if (response.ok) noteSaved();
  else if (response.status >= 500) tryAgain();
  return response;
}

/** A branch is saved by the same request. One that the host has compressed cannot be read. */
function isFor({ address: { name, group, character } }: HeldChat, body: unknown): boolean {
  if (typeof body !== 'string') return host.isChatSaving;
  const has = (part: string, member: string, value: unknown): boolean =>
    part.includes(`"${member}":${JSON.stringify(value)}`);
  const start = body.slice(0, 2_000).split('"chat":[', 1).join();
  if (group) return has(start, 'id', name);
  return has(start, 'file_name', name) && has(start + body.slice(-2_000), 'avatar_url', character);
}

async function beforeGeneration(type: string | undefined, _: unknown, dryRun: boolean): Promise<void> {
  const chat = heldChat();
  if (!chat || dryRun || type === 'quiet') return;
  const adds = ADDING.includes(type) && !host.is_group_generating;
  if (!adds) putOffCatchingUp();
  await look(chat, 0);
  if (!chat.isBehind) return;
  if (!adds) return putOffCatchingUp();
  // The runtime reports a failure, when it tries itself.
  await catchUp(chat, () => !isUserAtWork()).catch(() => undefined);
}

/** Returns whether it has stopped the generation. */
export function stopIfBehind(type: string, abort: (immediately: boolean) => void): boolean {
  if (type === 'quiet' || !heldChat()?.isBehind) return false;
  abort(true);
  toast('info', t`No reply was asked for, because this tab was behind. Try again once the chat is up to date.`);
  return true;
}

/** Joins a look that is under way or has ended within `recentMs`. Never rejects. */
function look(chat: HeldChat | undefined, recentMs: number): Promise<unknown> {
  if (!chat || chat.isBehind) return Promise.resolve();
  if (latest?.chat === chat && Date.now() - latest.endedAt < recentMs) return latest.done;
  const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const done = Promise.race([lookAtOpenChat(chat), patience])
    .catch((error: unknown) => console.warn('Ember could not look at the chat on the server.', error))
    .finally(() => (own.endedAt = Date.now()));
  const own = (latest = { chat, done, endedAt: Infinity });
  return done;
}

function tell(event: ChatFileEvent): void {
  send({ kind: 'chatFile', event });
}
