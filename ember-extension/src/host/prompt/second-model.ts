// Sends messages to the model that keeps the variables. Its key stays on SillyTavern's server.

import type { SpokenText } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import { decode, withEngine } from '../../runtime';
import { context } from '../api/context';
import { host } from '../api/modules';
import { isConnected } from './model';
import { sendPrompt } from './side-requests';

const CONNECTING_MS = 10_000;

export function connectionProfiles(): { id: string; name: string }[] {
  try {
    return context().ConnectionManagerRequestService.getSupportedProfiles();
  } catch {
    // The user has switched Connection Manager off.
    return [];
  }
}

/** Asks the second model, or else the present connection. No macro in the messages is expanded. */
export async function askBookkeeper(messages: SpokenText[], tokens: number, signal: AbortSignal): Promise<string> {
  const profile = decode(withEngine((engine) => engine.settings())).options.secondModel;
  if (!profile) return askPresentConnection(messages, tokens, signal);
  if (!connectionProfiles().some(({ id }) => id === profile))
    throw new Failure(phrase`its connection profile is gone. Choose another in Ember's settings`);
  try {
    const answer = await context().ConnectionManagerRequestService.sendRequest(profile, messages, tokens, { signal });
    return answer.content ?? '';
  } catch (error) {
    // The service's own error says only that the request failed.
    throw (error as Error).cause ?? error;
  }
}

async function askPresentConnection(messages: SpokenText[], tokens: number, signal: AbortSignal): Promise<string> {
  // A chat can open, with an update due, before the host has connected.
  for (const until = Date.now() + CONNECTING_MS; !isConnected() && Date.now() < until && !signal.aborted;)
    await new Promise((resolve) => setTimeout(resolve, 200));
  if (!isConnected()) throw new Failure(phrase`SillyTavern is not connected to a model`);
  const { mainApi } = context();
  // The host expands macros in what it joins into one text.
  const inert = ({ role, content }: SpokenText): SpokenText => ({
    role,
    content: content.replaceAll(/\{(?=\{)/g, '{\u200B'),
  });
  const prompt =
    mainApi === 'openai' ? messages : host.createRawPrompt(messages.map(inert), mainApi, false, false, '', '');
  return (await sendPrompt(prompt, { tokens: Math.min(tokens, host.getMaxPromptTokens() >> 2) }, signal)) as string;
}
