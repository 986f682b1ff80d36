// Copying, by way of the host, which wants a click first. An app can never read the clipboard.

import { call } from '../channel';
import { replaceMethod } from '../guards/primitives';

export async function copy(text: unknown): Promise<void> {
  await call({ kind: 'copy', text: String(text) });
}

export function installClipboard(): void {
  const refuse = (message: string): Promise<never> => Promise.reject(new DOMException(message, 'NotAllowedError'));
  const read = (): Promise<never> => refuse('An app cannot read the clipboard.');
  const write = async (items: ClipboardItem[]): Promise<void> => {
    const item = items.find(({ types }) => types.includes('text/plain'));
    return item ? copy(await (await item.getType('text/plain')).text()) : refuse('An app can copy only text.');
  };
  const clipboard = Object.assign(new EventTarget(), { writeText: copy, write, readText: read, read });
  Object.defineProperty(Navigator.prototype, 'clipboard', { configurable: true, get: () => clipboard });

  replaceMethod(Document.prototype, 'execCommand', (run, self, command: unknown, ...rest: unknown[]) => {
    const name = String(command).toLowerCase();
    if (name !== 'copy' && name !== 'cut') return run(self, command, ...rest);
    if (!navigator.userActivation.isActive) return false;
    const event = new ClipboardEvent(name, {
      bubbles: true,
      cancelable: true,
      composed: true,
      clipboardData: new DataTransfer(),
    });
    const ownText = !(document.activeElement ?? document).dispatchEvent(event);
    const text = ownText ? event.clipboardData?.getData('text/plain') : selectedText();
    if (!text) return false;
    copy(text).catch((error: unknown) => console.warn((error as Error).message));
    if (name === 'cut' && !ownText) run(self, 'delete');
    return true;
  });
}

function selectedText(): string {
  const field = document.activeElement;
  const isField = field instanceof HTMLTextAreaElement || field instanceof HTMLInputElement;
  return (
    (isField && field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? undefined)) ||
    String(getSelection() ?? '')
  );
}
