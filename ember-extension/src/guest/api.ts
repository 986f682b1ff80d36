// The `ember` object. Arguments go to the host as they came, and are judged there.

import type { JsonValue, Request } from '../generated/protocol';
import { call } from './channel';
import { chatEditApi } from './chat-edits';
import { inject } from './injections';
import { lorebookApi } from './lorebooks';
import { ask, watchAnswers } from './side-requests';
import { installState, state } from './state';
import { variables } from './variables';

async function result(request: Request): Promise<unknown> {
  return (await call(request)).value;
}

export const ember = {
  submit: (args: JsonValue = {}) => result({ kind: 'submit', args }),
  generate: () => result({ kind: 'generate' }),
  inject,
  ask,
  state,
  variables,
  ...chatEditApi,
  ...lorebookApi,
};

export function installApi(): void {
  installState();
  watchAnswers();
  Object.assign(window, { ember });
}
