// What a prompt waits for in this frame: listeners to its events, and the filters of injected text.

import { call, on } from './channel';

type Handler = (args: unknown[]) => Promise<unknown>;

const handlers = new Map<string, Handler>();
/** By topic. */
const running = new Map<string, Promise<unknown>>();

/** From now on, each prompt waits for `handler` at the stage of this name. */
export function heedPrompts(topic: string, handler: Handler): void {
  if (handlers.has(topic)) return;
  if (handlers.size === 0) on('promptWaits', (event) => void answer(event.number, event.topic, event.json));
  handlers.set(topic, handler);
  void call({ kind: 'heedPrompts', topic });
}

async function answer(number: number, topic: string, json: string): Promise<void> {
  const handler = handlers.get(topic);
  // A listener that asks the model makes a prompt too, and must not hear of that one or wait for it.
  const isItsOwn = topic === 'GENERATION_AFTER_COMMANDS' && running.has(topic);
  if (!handler) {
    await Promise.allSettled(running.values());
  } else if (!isItsOwn) {
    const done = handler(JSON.parse(json) as unknown[]).finally(() => running.delete(topic));
    running.set(topic, done);
    await Promise.allSettled([done]);
  }
  await call({ kind: 'promptHeeded', number });
}
