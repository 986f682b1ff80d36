// The `ember` object. Arguments go to the host as they came, and are judged there.

import type { JsonValue, Request } from '../generated/protocol';
import { call } from './channel';

async function ask(request: Request): Promise<unknown> {
  return (await call(request)).value;
}

export const ember = {
  submit: (args: JsonValue = {}) => ask({ kind: 'submit', args }),
  generate: () => ask({ kind: 'generate' }),
  inject: (args: JsonValue = {}) => ask({ kind: 'inject', args }),
  state: {
    read: (args: JsonValue = {}) => ask({ kind: 'stateRead', args }),
    write: async (args: Record<string, JsonValue> | null = {}) => {
      const { value, ...rest } = args ?? {};
      const json = JSON.stringify(value) as string | undefined;
      return ask({ kind: 'stateWrite', args: rest, json: json ?? null });
    },
  },
};

export function installApi(): void {
  Object.assign(window, { ember });
}
