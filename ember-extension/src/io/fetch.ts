// Makes the requests that the broker has let through.

import type { BrokeredResponse } from '../frames/envelope';
import { bodyOf, holdResponse } from '../frames/live';
import type { CallId, FetchEnd, NetworkTask } from '../generated/protocol';
import { report, type TaskHandlers } from '../runtime';
import { serverAnswers } from './probe';

const running = new Map<CallId, AbortController>();

export const networkTasks: TaskHandlers<'fetch' | 'abortFetch'> = {
  fetch: brokeredFetch,
  abortFetch: ({ call }) => running.get(call)?.abort(),
};

async function brokeredFetch({ call, url, method, headers, probe }: NetworkTask): Promise<FetchEnd> {
  const body = bodyOf(call);
  const controller = new AbortController();
  running.set(call, controller);
  try {
    const hasBody = body?.size && method !== 'GET' && method !== 'HEAD';
    const init = { method, headers, body: hasBody ? body : null, signal: controller.signal };
    const end = await exchange(url, init, (bytes) => report({ kind: 'received', call, bytes }));
    if (end === 'unreachable' && probe && (await serverAnswers(url, controller.signal))) return 'unreadable';
    if (typeof end === 'string') return end;
    holdResponse(call, end);
    return 'answered';
  } finally {
    running.delete(call);
  }
}

/** One request as the broker wants it made: no credentials, no referrer and no redirect. */
export async function exchange(
  url: string,
  init: RequestInit,
  received: (bytes: number) => void,
): Promise<BrokeredResponse | 'unreachable' | 'redirected'> {
  const request = new Request(url, {
    ...init,
    mode: 'cors',
    credentials: 'omit',
    referrerPolicy: 'no-referrer',
    // Unlike 'error', this lets us tell the author that it was a redirect.
    redirect: 'manual',
  });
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
  return { url, status, statusText, headers: [...response.headers], body };
}
