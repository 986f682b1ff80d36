// `ember`'s calls that change messages. Without an `id` they mean the app's own.

import type { JsonValue, Request } from '../generated/protocol';
import { call } from './channel';

type Fields = Partial<Record<'id' | 'text' | 'role' | 'name' | 'hidden' | 'before' | 'redraw', JsonValue>>;

export const chatEditApi = {
  editMessage: ({ id = 'own', text = null, hidden = null, redraw }: Fields = {}) =>
    change({
      kind: 'editMessages',
      changes: [{ message_id: id, message: text, is_hidden: hidden }],
      options: { refresh: redraw === false ? 'none' : 'affected' },
    }),
  addMessage: ({ role = 'assistant', text = null, name = null, hidden = null, before = null }: Fields = {}) =>
    change({
      kind: 'addMessages',
      messages: [{ role, message: text, name, is_hidden: hidden }],
      options: { insert_before: before },
    }),
  deleteMessage: ({ id = 'own' }: Fields = {}) => change({ kind: 'deleteMessages', ids: [id], options: null }),
};

async function change(request: Request): Promise<{ saved: true }> {
  await call(request);
  return { saved: true };
}
