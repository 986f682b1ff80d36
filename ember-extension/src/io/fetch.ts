// Makes the requests that the broker has let through.

import type { BrokeredResponse } from '../frames/envelope';
import type { CallId, Effect, Outcome } from '../generated/protocol';

export interface Progress {
  /** Something came from the server: a chunk of the body, or the headers, which count as no bytes. */
  received(bytes: number): void;
  completed(response: BrokeredResponse): void;
}

const running = new Map<CallId, AbortController>();

export async function brokeredFetch(
  { call, url, method, headers }: Extract<Effect, { kind: 'fetch' }>,
  body: Blob | undefined,
  progress: Progress,
): Promise<Outcome> {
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
    if (!response) return { kind: 'unreachable' };
    if (response.type === 'opaqueredirect') return { kind: 'redirected' };
    progress.received(0);

    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, next) {
        progress.received(chunk.byteLength);
        next.enqueue(chunk);
      },
    });
    const bytes = await new Response(response.body?.pipeThrough(counter)).arrayBuffer();
    const { status, statusText } = response;
    progress.completed({ url, status, statusText, headers: [...response.headers], body: bytes });
    const isStylesheet = response.headers.get('content-type')?.toLowerCase().startsWith('text/css');
    return isStylesheet ? { kind: 'stylesheet', text: new TextDecoder().decode(bytes) } : { kind: 'ok' };
  } finally {
    running.delete(call);
  }
}

export function abortFetch(call: CallId): void {
  running.get(call)?.abort();
}
