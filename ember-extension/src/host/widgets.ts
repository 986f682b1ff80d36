// Small services of the host's interface.

import { t } from '/scripts/i18n.js';
import { Popup, POPUP_TYPE } from '/scripts/popup.js';

export { t };
export { morphdom } from '/lib.js';
export { copyText } from '/scripts/utils.js';

declare const toastr: Record<
  'info' | 'success' | 'warning' | 'error',
  (text: string, title: string, options: object) => void
>;

export function toast(level: keyof typeof toastr, text: string, options: object = {}): void {
  toastr[level](text, 'Ember', { preventDuplicates: true, ...options, escapeHtml: true });
}

export function settingsColumn(): Element | null {
  return document.querySelector('#extensions_settings2');
}

export interface Dialog {
  close(): void;
  closed: Promise<unknown>;
}

/** The content is an element because the host takes a string as HTML. */
export function showDialog(
  name: string,
  content: HTMLElement,
  mayClose = (): Promise<boolean> | boolean => true,
): Dialog {
  const options = {
    okButton: t`Close`,
    wider: true,
    leftAlign: true,
    allowVerticalScrolling: true,
    onClosing: mayClose,
  };
  const popup = new Popup(content, POPUP_TYPE.TEXT, '', options);
  popup.dlg.classList.add('ember-dialog');
  popup.dlg.setAttribute('aria-label', name);
  return { close: () => void popup.completeCancelled(), closed: popup.show() };
}

export async function confirmed(question: string, yes: string): Promise<boolean> {
  const content = Object.assign(document.createElement('p'), { textContent: question });
  return Boolean(await new Popup(content, POPUP_TYPE.CONFIRM, '', { okButton: yes, cancelButton: t`Cancel` }).show());
}

/** Nothing if the user cancels. */
export async function askedText(question: string, text: string): Promise<string | undefined> {
  const content = Object.assign(document.createElement('p'), { textContent: question });
  const answer = await new Popup(content, POPUP_TYPE.INPUT, text, {
    okButton: t`Save`,
    cancelButton: t`Cancel`,
  }).show();
  return typeof answer === 'string' ? answer : undefined;
}
