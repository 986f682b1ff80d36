// The user's model, outside any chat.

import { isBusy } from '../chat/busy';
import { context, emitHostEvent } from '../api/context';
import { host } from '../api/modules';

export function isConnected(): boolean {
  return context().onlineStatus !== 'no_connection';
}

/** Not `generateRaw`, which tidies the answer as prose: it trims lines and cuts at names. */
export async function askModel(prompt: string, responseLength: number, signal: AbortSignal): Promise<string> {
  // The host has one way to stop, which would end a reply in the chat as well.
  const stop = (): void => void (isBusy() || emitHostEvent('GENERATION_STOPPED'));
  signal.addEventListener('abort', stop);
  try {
    return String(host.extractMessageFromData(await host.generateRawData({ prompt, responseLength })) ?? '');
  } finally {
    signal.removeEventListener('abort', stop);
  }
}

export function countTokens(text: string): Promise<number> {
  return host.getTokenCountAsync(text);
}
