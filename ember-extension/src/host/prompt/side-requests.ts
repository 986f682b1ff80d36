// Sends a side request to the user's model. Each has its own signal, so stopping one stops no reply.

import type { CallId, SidePrompt, SpokenText } from '../../generated/protocol';
import { report, type TaskHandlers } from '../../runtime';
import { context } from '../api/context';
import { host } from '../api/modules';
import { makeSidePrompt } from './gate';
import { post } from '../api/server';
import { buildSidePrompt } from './side-prompt';

/** Gives all the text so far, each time that there is more. */
type Stream = () => AsyncIterable<{ text: string }>;

interface Sending {
  stream?: boolean;
  jsonSchema?: SidePrompt['jsonSchema'];
  tokens?: number;
}

/** Pieces that come faster than this go to the app together. */
const PIECE_MS = 50;

const running = new Map<CallId, AbortController>();

export const sideRequestTasks: TaskHandlers<'askModel' | 'stopAsking'> = {
  async askModel({ call, prompt, stream }) {
    const controller = new AbortController();
    running.set(call, controller);
    let [text, told] = ['', 0];
    const tell = (): void => {
      if (stream && text.length > told) report({ kind: 'answerPiece', call, text: text.slice(told) });
      told = text.length;
    };
    const timer = stream ? setInterval(tell, PIECE_MS) : undefined;
    try {
      const { answer, sent } = await send(prompt, stream && host.isStreamingEnabled(), controller.signal);
      if (typeof answer === 'string') text = answer;
      else for await (const piece of answer()) text = piece.text;
      tell();
      report({ kind: 'modelAnswered', call, sent, received: bytesOf(text) });
      return text;
    } finally {
      clearInterval(timer);
      running.delete(call);
    }
  },
  stopAsking: ({ call }) => running.get(call)?.abort(),
};

/** `sent` is the prompt's size. */
async function send(
  wanted: SidePrompt,
  stream: boolean,
  signal: AbortSignal,
): Promise<{ answer: string | Stream; sent: number }> {
  const prompt = await makeSidePrompt(() => buildSidePrompt(wanted));
  signal.throwIfAborted();
  if (wanted.usesInjectedTexts) report({ kind: 'sidePromptBuilt' });
  return { answer: await sendPrompt(prompt, { stream, jsonSchema: wanted.jsonSchema }, signal), sent: bytesOf(prompt) };
}

/** Over the present connection. `tokens` counts for text completion, whose usual limit is short. */
export async function sendPrompt(
  prompt: SpokenText[] | string,
  { stream = false, jsonSchema = null, tokens = host.amount_gen }: Sending,
  signal: AbortSignal,
): Promise<string | Stream> {
  const { mainApi } = context();
  const textOf = (data: unknown): string => String(host.extractMessageFromData(data) ?? '');

  if (typeof prompt !== 'string') {
    // The host never streams `quiet`. With `continue` it does, and still offers no tools and asks for one answer.
    const answer = await host.sendOpenAIRequest(stream && !jsonSchema ? 'continue' : 'quiet', prompt, signal, {
      jsonSchema,
    });
    if (typeof answer === 'function') return answer as Stream;
    return jsonSchema ? host.extractJsonFromData(answer, { mainApi, returnInvalidJson: true }) : textOf(answer);
  }
  if (mainApi === 'textgenerationwebui') {
    const data = await host.getTextGenGenerationData(prompt, tokens, false, false, null, 'quiet');
    if (stream) return host.generateTextGenWithStreaming(data, signal);
    const answer = (await (await post(host.getGenerateUrl(mainApi), data, signal)).json()) as Record<string, unknown>;
    if (answer['error']) throw new Error(String(answer['response']));
    return textOf(answer);
  }
  // This call expands macros once more, which must not reach the values of variables.
  const content = prompt.replaceAll(/\{(?=\{)/g, '{\u200B');
  return textOf(await host.generateRawData({ prompt: [{ role: 'system', content }], instructOverride: true }));
}

/** The size in UTF-8, from which the runtime estimates the tokens. */
export function bytesOf(prompt: SpokenText[] | string): number {
  return new Blob(typeof prompt === 'string' ? [prompt] : prompt.map(({ content }) => content)).size;
}
