// Makes the requests that the broker has let through.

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
  // The headers count as no bytes, but show that the server is not silent.
  const received = (bytes: number): void => report({ kind: 'received', call, bytes });
  const controller = new AbortController();
  running.set(call, controller);
  try {
    const request = new Request(url, {
      method,
      headers,
      body: body?.size && method !== 'GET' && method !== 'HEAD' ? body : null,
      mode: 'cors',
      credentials: 'omit',
      referrerPolicy: 'no-referrer',
      // Unlike 'error', this lets us tell the author that it was a redirect.
      redirect: 'manual',
      signal: controller.signal,
    });
    const response = await fetch(request).catch(() => undefined);
    if (!response) return probe && (await serverAnswers(url, controller.signal)) ? 'unreadable' : 'unreachable';
    if (response.type === 'opaqueredirect') return 'redirected';
    received(0);

    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, next) {
        received(chunk.byteLength);
        next.enqueue(chunk);
      },
    });
    const bytes = await new Response(response.body?.pipeThrough(counter)).arrayBuffer();
    const { status, statusText } = response;
    holdResponse(call, { url, status, statusText, headers: [...response.headers], body: bytes });
    return 'answered';
  } finally {
    running.delete(call);
  }
}
