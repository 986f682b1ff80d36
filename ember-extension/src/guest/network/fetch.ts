// `fetch`, by way of the host's broker.

import type { BrokeredResponse } from '../../frames/envelope';
import { call } from '../channel';
import { addOwnText } from '../guards/foreign-code';
import { onHost, readLocal, remote } from './address';

const NO_BODY = [204, 205, 304];

export async function brokeredFetch(input: RequestInfo | URL, init?: RequestInit | null): Promise<Response> {
  const written = input instanceof Request ? input.url : String(input);
  const local = readLocal(written);
  if (local) return local;

  // The browser encodes the body. The address and the headers go to the broker as they were
  // written, because `Request` drops or refuses some of them without naming the rule.
  const request = new Request(input instanceof Request ? input : 'about:blank', init ?? {});
  const headers = new Headers(init?.headers ?? request.headers);
  const type = request.headers.get('content-type');
  if (type !== null && !headers.has('content-type')) headers.set('content-type', type);
  const method = request.method.toUpperCase();
  const body = method === 'GET' || method === 'HEAD' ? undefined : await request.blob();

  const { response } = await call(
    { kind: 'fetch', url: remote(written) ?? onHost(written) ?? written, method, headers: [...headers], media: false },
    { body: body?.size ? body : undefined, signal: request.signal },
  );
  const answer = response as BrokeredResponse;
  // A page that the app keeps on a site is part of it. What a service answers is not.
  if (method === 'GET' && answer.status === 200 && /^[^?#]*\.html?(?:[?#]|$)/i.test(answer.url))
    addOwnText(new TextDecoder().decode(answer.body));
  return toResponse(answer, method);
}

/** A font, or a stylesheet that names some. */
export async function fetchFont(url: string): Promise<Response> {
  const { response } = await call({ kind: 'fetch', url, method: 'GET', headers: [], media: false });
  return toResponse(response as BrokeredResponse, 'GET');
}

/** A picture or a recording, or word that the frame's policy lets it load this one by itself. */
export async function fetchMedia(url: string): Promise<Response | 'direct'> {
  // The broker waits longer for a request that asks for media.
  const headers: [string, string][] = [['accept', 'image/*, audio/*, video/*, */*;q=0.8']];
  const { value, response } = await call({ kind: 'fetch', url, method: 'GET', headers, media: true });
  return value === 'direct' ? value : toResponse(response as BrokeredResponse, 'GET');
}

/** Has the host tell the reader. Without a status, the file was loaded directly. */
export function reportFailedMedia(url: string, status: number | null = null): void {
  // The host logs a refusal, and the app has no part in this call.
  call({ kind: 'mediaFailed', url, status }).catch(() => undefined);
}

function toResponse({ url, status, statusText, headers, body }: BrokeredResponse, method: string): Response {
  const empty = method === 'HEAD' || NO_BODY.includes(status);
  return from(url, new Response(empty ? null : body, { status, statusText, headers }));
}

/** A constructed response has no address, and nor would its copies. */
function from(url: string, response: Response): Response {
  return Object.defineProperties(response, {
    url: { value: url },
    type: { value: 'cors' },
    clone: { value: () => from(url, Response.prototype.clone.call(response)) },
  });
}
