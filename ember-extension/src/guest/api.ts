// The `ember` object. Arguments go to the host as they came, and are judged there.

import type { JsonValue, Request } from '../generated/protocol';
import { call } from './channel';
import { lorebookApi } from './lorebooks';
import { installState, state } from './state';

async function ask(request: Request): Promise<unknown> {
  return (await call(request)).value;
}

export const ember = {
  submit: (args: JsonValue = {}) => ask({ kind: 'submit', args }),
  generate: () => ask({ kind: 'generate' }),
  inject: (args: JsonValue = {}) => ask({ kind: 'inject', args }),
  state,
  ...lorebookApi,
};

export function installApi(): void {
  installState();
  Object.assign(window, { ember });
}
