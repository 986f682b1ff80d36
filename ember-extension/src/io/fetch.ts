// Makes the requests that the broker has let through.

import type { BrokeredResponse } from '../frames/envelope';
import { bodyOf, holdResponse } from '../frames/live';
import type { CallId, FetchEnd, NetworkTask } from '../generated/protocol';
import { report, type TaskHandlers } from '../runtime';
import { withoutMetadata } from './pictures';
import { serverAnswers } from './probe';

const running = new Map<CallId, AbortController>();

export const networkTasks: TaskHandlers<'fetch' | 'readHostMedia' | 'abortFetch'> = {
  fetch: (task) => abortable(task.call, (signal) => brokeredFetch(task, signal)),
  readHostMedia: (task) => abortable(task.call, (signal) => readHostMedia(task, signal)),
  abortFetch: ({ call }) => running.get(call)?.abort(),
};

type TaskOf<Kind> = Extract<NetworkTask, { kind: Kind }>;

function abortable(call: CallId, work: (signal: AbortSignal) => Promise<FetchEnd>): Promise<FetchEnd> {
  const controller = new AbortController();
  running.set(call, controller);
  return work(controller.signal).finally(() => running.delete(call));
}

async function brokeredFetch(
  { call, url, method, headers, probe }: TaskOf<'fetch'>,
  signal: AbortSignal,
): Promise<FetchEnd> {
  const body = bodyOf(call);
  const hasBody = body?.size && method !== 'GET' && method !== 'HEAD';
  const init = { method, headers, body: hasBody ? body : null, signal };
  const end = await exchange(url, init, (bytes) => report({ kind: 'received', call, bytes }));
  if (end === 'unreachable' && probe && (await serverAnswers(url, signal))) return 'unreadable';
  if (typeof end === 'string') return end;
  holdResponse(call, end);
  return 'answered';
}

/** The app gets the file and its type, and nothing else that the server says. */
async function readHostMedia(
  { call, path, mediaType }: TaskOf<'readHostMedia'>,
  signal: AbortSignal,
): Promise<FetchEnd> {
  const request = new Request(path, { mode: 'same-origin', redirect: 'error', signal });
  const end = await send(request, (bytes) => report({ kind: 'received', call, bytes }));
  if (typeof end === 'string') return 'unreachable';
  const found = end.status === 200;
  const body = found ? await withoutMetadata(end.body) : new ArrayBuffer(0);
  holdResponse(call, { ...end, url: path, headers: found ? [['content-type', mediaType]] : [], body });
  return found ? 'answered' : 'missing';
}

type Exchanged = BrokeredResponse | 'unreachable' | 'redirected';

/** One request as the broker wants it made: no credentials, no referrer and no redirect. */
export function exchange(url: string, init: RequestInit, received: (bytes: number) => void): Promise<Exchanged> {
  const request = new Request(url, {
    ...init,
    mode: 'cors',
    credentials: 'omit',
    referrerPolicy: 'no-referrer',
    // Unlike 'error', this lets us tell the author that it was a redirect.
    redirect: 'manual',
  });
  return send(request, received);
}

async function send(request: Request, received: (bytes: number) => void): Promise<Exchanged> {
  const response = await fetch(request).catch(() => undefined);
  if (!response) return 'unreachable';
  if (response.type === 'opaqueredirect') return 'redirected';
  // The headers count as no bytes, but show that the server is not silent.
  received(0);

  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      received(chunk.byteLength);
      next.enqueue(chunk);
    },
  });
  const body = await new Response(response.body?.pipeThrough(counter)).arrayBuffer();
  const { status, statusText } = response;
  return { url: request.url, status, statusText, headers: [...response.headers], body };
}
