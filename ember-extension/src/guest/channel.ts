// The frame's line to the host.
//
// The author's code shares every global with this file, so nothing here is a security check
// on its own. Still, messages leave by a port that never receives anything and is reached only
// through a function bound before that code runs: no patched prototype gets hold of it, and the
// count of gestures that goes out with each message stays honest.

import type { Boot, BrokeredResponse, Escape, FromApp, FullScreenChange, ToApp } from '../frames/envelope';
import type { Notice, Request } from '../generated/protocol';

export interface Reply {
  value: unknown;
  /** Present for a `fetch` request. */
  response: BrokeredResponse | undefined;
}

export interface CallOptions {
  body?: Blob | undefined;
  signal?: AbortSignal | null | undefined;
}

const script = document.currentScript as HTMLScriptElement;
export const boot = JSON.parse(script.dataset['boot'] as string) as Boot;
script.remove();

const { parse, stringify } = JSON;
const outgoing = new MessageChannel();
const incoming = new MessageChannel();
const leaving = new MessageChannel();
const postToWrapper: (message: FromApp | Escape | FullScreenChange) => void = outgoing.port1.postMessage.bind(
  outgoing.port1,
);
const postToPage: (messages: FromApp[]) => void = leaving.port1.postMessage.bind(leaving.port1);
parent.postMessage('ports', '*', [outgoing.port2, incoming.port2, leaving.port2]);

const waiting = new Map<number, { resolve(reply: Reply): void; reject(error: unknown): void }>();
const listeners: ((message: ToApp) => void)[] = [];
let calls = 0;
let gesture = 0;
let lastMessages: FromApp[] | undefined;

incoming.port1.onmessage = ({ data }: MessageEvent<ToApp>) => {
  for (const listener of listeners) listener(data);
};

/** Hears every message of one kind from the host. */
export function on<Kind extends ToApp['kind']>(
  kind: Kind,
  listener: (message: Extract<ToApp, { kind: Kind }>) => void,
): void {
  listeners.push((message) => {
    if (message.kind === kind) listener(message as Extract<ToApp, { kind: Kind }>);
  });
}

on('resolve', ({ id, json, response }) => {
  waiting.get(id)?.resolve({ value: parse(json), response });
});
on('reject', ({ id, name, message }) => {
  waiting.get(id)?.reject({ name, message });
});

/** Asks the host for something. Rejects with the host's reason, or the signal's. */
export async function call(request: Request, { body, signal }: CallOptions = {}): Promise<Reply> {
  signal?.throwIfAborted();
  const id = ++calls;
  // Made now, so that its stack holds the author's line.
  const refusal = request.kind === 'fetch' ? new TypeError() : new Error();
  const cancel = (): void => {
    post({ kind: 'cancel', id });
    waiting.get(id)?.reject(undefined);
  };
  signal?.addEventListener('abort', cancel);
  try {
    post({ kind: 'call', id, gesture, text: toJson(request) as string, body });
    return await new Promise<Reply>((resolve, reject) => waiting.set(id, { resolve, reject })).catch(
      (reason: unknown) => {
        signal?.throwIfAborted();
        throw Object.assign(refusal, reason);
      },
    );
  } finally {
    waiting.delete(id);
    signal?.removeEventListener('abort', cancel);
  }
}

export function notify(notice: Notice): void {
  post({ kind: 'notice', gesture, text: toJson(notice) as string });
}

/** Keeps back what is sent from now on, until `sendLastMessages`. */
export function collectLastMessages(): void {
  lastMessages ??= [];
}

/**
 * Sends them in one piece, and straight to the page. The wrapper of a removed frame relays
 * nothing more, and a page that is closing has time for very few tasks.
 */
export function sendLastMessages(): void {
  const messages = lastMessages;
  lastMessages = undefined;
  if (messages?.length) postToPage(messages);
}

export function reportEscape(): void {
  postToWrapper({ kind: 'escape' });
}

export function askForFullScreen(): void {
  postToWrapper({ kind: 'fullScreen' });
}

export function callsSoFar(): number {
  return calls;
}

/** Whether the app is waiting for any answer. */
export function isWaiting(): boolean {
  return waiting.size > 0;
}

export function countGesture(): void {
  gesture += 1;
  notify({ kind: 'touched' });
}

function post(message: FromApp): void {
  if (lastMessages) lastMessages.push(message);
  else postToWrapper(message);
}

/** Half an emoji, as `slice` leaves it, is not text that the host can read. */
export function toJson(value: unknown): string | undefined {
  return stringify(value, (_, part: unknown) => (typeof part === 'string' ? part.toWellFormed() : part));
}
