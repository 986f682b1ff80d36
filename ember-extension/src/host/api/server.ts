// Requests to SillyTavern's own server.

import { Failure, phrase } from '../../phrase';
import { context } from './context';

/** Rejects unless the server says that it has done it. */
export async function post(path: string, body: unknown, signal: AbortSignal | null = null): Promise<Response> {
  return checked(
    await fetch(path, {
      method: 'POST',
      cache: 'no-cache',
      headers: context().getRequestHeaders(),
      body: JSON.stringify(body),
      signal,
    }),
  );
}

export function checked(response: Response): Response {
  if (!response.ok) throw new Failure(phrase`SillyTavern's server answered with HTTP ${response.status}`);
  return response;
}
