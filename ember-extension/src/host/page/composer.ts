// The message box.

import type { TaskHandlers } from '../../runtime';
import { leaveFullScreen } from '../../ui/block-element';
import { context, onHostEvent } from '../api/context';
import { setText } from '../chat/messages';

export const draftTasks: TaskHandlers<'readComposer' | 'writeComposer'> = {
  readComposer: draft,
  writeComposer({ text }) {
    leaveFullScreen();
    setDraft(text);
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
