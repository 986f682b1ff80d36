// `generate` and `generateRaw`, with their events.

import type { JsonValue } from '../../generated/protocol';
import { askModel } from '../side-requests';
import { emit } from './events';
import { afterScripts } from './slash';

type Config = Record<string, JsonValue> & { generation_id?: string | number };

const running = new Map<AbortController, string>();
let unnamed = 0;

export const generation = {
  generate: (config: Config = {}) => generate(config, false),
  generateRaw: (config: Config = {}) => generate(config, true),
  stopGenerationById: (id: unknown) => stop((each) => each === String(id)),
  stopAllGeneration: () => stop(() => true),
};

async function generate(config: Config, raw: boolean): Promise<string> {
  const id = String(config.generation_id ?? `generation-${++unnamed}`);
  const controller = new AbortController();
  const onText = (text: string, piece: string): void => {
    emit('js_stream_token_received_fully', text, id);
    emit('js_stream_token_received_incrementally', piece, id);
  };
  running.set(controller, id);
  try {
    await afterScripts();
    emit('js_generation_started', id);
    // A file would leave no trace in JSON, and the host must see that there was one.
    const sent = config['image'] ? { ...config, image: true } : config;
    const text = await askModel(sent, raw, {
      onText: config['should_stream'] ? onText : undefined,
      signal: controller.signal,
    });
    emit('js_generation_ended', text, id);
    return text;
  } finally {
    running.delete(controller);
  }
}

function stop(matches: (id: string) => boolean): boolean {
  const stopped = [...running].filter(([, id]) => matches(id));
  for (const [controller] of stopped) controller.abort();
  return stopped.length > 0;
}
