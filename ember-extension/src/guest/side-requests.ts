// Asking the model without adding a message.

import type { JsonValue } from '../generated/protocol';
import { call, on } from './channel';

interface Listening {
  /** Hears all the text so far, and the piece that is new. */
  onText?: ((text: string, piece: string) => void) | undefined;
  signal?: AbortSignal | undefined;
}

let streams = 0;
const listeners = new Map<number, (piece: string) => void>();

export function watchAnswers(): void {
  on('answerPiece', ({ stream, text }) => listeners.get(stream)?.(text));
}

export async function ask({
  prompt,
  story,
  ...listening
}: Listening & { prompt?: JsonValue; story?: unknown } = {}): Promise<{ text: string }> {
  const config = { user_input: prompt ?? null, ordered_prompts: ['user_input'] };
  return { text: await askModel(config, story === false, listening) };
}

export async function askModel(config: JsonValue, raw: boolean, { onText, signal }: Listening): Promise<string> {
  const stream = ++streams;
  let text = '';
  if (onText) listeners.set(stream, (piece) => onText((text += piece), piece));
  try {
    const { value } = await call({ kind: 'ask', config, raw, stream: onText ? stream : null }, { signal });
    return (value as { text: string }).text;
  } finally {
    listeners.delete(stream);
  }
}
