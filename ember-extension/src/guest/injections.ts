// Text for the prompt. A filter is a function, so it stays here and the host asks for its verdict.

import type { JsonValue } from '../generated/protocol';
import { call } from './channel';
import { report } from './loader/errors';
import { heedPrompts } from './prompt-stages';

interface Prompt {
  id?: string | number;
  filter?: unknown;
}

const filters = new Map<unknown, () => unknown>();
let unnamed = 0;

export async function inject(args: JsonValue = {}): Promise<unknown> {
  const isObject = typeof args === 'object' && args !== null && !Array.isArray(args);
  const sent = isObject ? keepingFilter(args, args['id'] ?? 'default') : args;
  const { value } = await call({ kind: 'inject', args: sent });
  if (filters.size > 0) await runFilters();
  return value;
}

export const injectionFunctions = {
  injectPrompts(given: Prompt[], options: { once?: unknown } = {}): { uninject(): void } {
    const named = given.map((prompt) => ({ ...prompt, id: String(prompt.id ?? `unnamed-${++unnamed}`) }));
    const prompts = named.map((prompt) => keepingFilter(prompt, prompt.id));
    void call({ kind: 'injectPrompts', prompts, once: Boolean(options.once) }).then(() =>
      filters.size > 0 ? runFilters() : undefined,
    );
    return { uninject: () => injectionFunctions.uninjectPrompts(named.map(({ id }) => id)) };
  },
  uninjectPrompts(ids: string[]): void {
    injectionFunctions.injectPrompts(ids.map((id) => ({ id, content: '' })));
  },
};

function keepingFilter({ filter, ...fields }: Prompt, id: unknown): JsonValue {
  if (typeof filter === 'function') filters.set(id, filter as () => unknown);
  else filters.delete(id);
  if (filters.size > 0) heedPrompts('filters', runFilters);
  return { ...(fields as Record<string, JsonValue>), filter: filters.has(id) };
}

/** One that throws does not pass. */
async function runFilters(): Promise<void> {
  const verdicts = [...filters].map(async ([id, filter]) => {
    try {
      return (await filter()) ? [String(id)] : [];
    } catch (error) {
      report(error);
      return [];
    }
  });
  await call({ kind: 'filterResults', passing: (await Promise.all(verdicts)).flat() });
}
