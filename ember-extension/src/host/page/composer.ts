// The message box.

import type { TaskHandlers } from '../../runtime';
import { leaveFullScreen } from '../../ui/full-screen';
import { context, onHostEvent } from '../api/context';
import { setText } from '../chat/messages';

const SENT_WITHIN_MS = 1500;

export const draftTasks: TaskHandlers<'readComposer' | 'writeComposer'> = {
  readComposer: draft,
  writeComposer({ text }) {
    setDraft(text);
    // A game goes through the box to send its move. Only a text that stays there is for the reader to see.
    setTimeout(() => text !== '' && draft() === text && leaveFullScreen(), SENT_WITHIN_MS);
  },
};

export function draft(): string {
  return box().value;
}

export function setDraft(text: string): void {
  box().value = text;
  box().dispatchEvent(new Event('input', { bubbles: true }));
}

/** The box cannot hold every text exactly, so a sent one is put right before it is drawn. The reply's save takes it along. */
export function rewriteSentMessages(rewrite: (sent: string) => Promise<string | undefined>): void {
  onHostEvent('MESSAGE_SENT', async (index: number) => {
    const message = context().chat[index];
    const text = message && (await rewrite(message.mes));
    if (message && text !== undefined) setText(message, text);
  });
}

function box(): HTMLTextAreaElement {
  return document.querySelector('#send_textarea') as HTMLTextAreaElement;
}
