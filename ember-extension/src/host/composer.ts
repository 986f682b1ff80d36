// The message box, as the library uses it.

import { settingsTask } from '../errands';
import { context, onHostEvent } from './context';
import { whileOpen } from './open-chat';
import { setText } from './rewrite';
import { saveSoon } from './saving';

function box(): HTMLTextAreaElement {
  return document.querySelector('#send_textarea') as HTMLTextAreaElement;
}

export function draft(): string {
  return box().value;
}

export function setDraft(text: string): void {
  box().value = text;
  box().dispatchEvent(new Event('input', { bubbles: true }));
}

/** The box cannot hold every fence exactly, so a sent one is put right before it is drawn. */
export function watchSentMessages(): void {
  onHostEvent('MESSAGE_SENT', (index: number) => {
    const message = context().chat[index];
    const report = message && settingsTask('sent', message.mes);
    if (!message || report?.kind !== 'text') return;
    setText(message, report.text);
    saveSoon(whileOpen());
  });
}
