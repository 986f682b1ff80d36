// Small services of the host's interface.

import type { Translatable } from '../../generated/protocol';
import { phrase, wording } from '../../phrase';
import { host, hostHas } from './modules';

declare const toastr: Record<
  'info' | 'success' | 'warning' | 'error',
  (text: string, title: string, options: object) => ArrayLike<HTMLElement> | undefined
>;

/**
 * In the reader's language. The keys are Ember's own, because the host keeps one table for all:
 * its entries win over an extension's, and ours would change other extensions' words.
 */
export function translated(words: Translatable): string {
  // Ember must be able to say that this is missing.
  if (!hostHas('translate')) return wording(words);
  return wording(words, (template) => host.translate('', `ember: ${template}`));
}

export function t(pieces: TemplateStringsArray, ...values: (Translatable | number)[]): string {
  return translated(phrase(pieces, ...values));
}

export function timeWords(at: number, style: Intl.DateTimeFormatOptions): string {
  return new Date(at).toLocaleString(host.getCurrentLocale(), style);
}

/**
 * It takes the place of a toast with the same text. Toastr's own `preventDuplicates` goes on
 * swallowing a text after its toast has gone, for as long as any other is shown.
 */
export function toast(level: keyof typeof toastr, text: string, options: object = {}): void {
  const shown = toastr[level](text, 'Ember', { ...options, preventDuplicates: false, escapeHtml: true })?.[0];
  if (!shown) return;
  for (const other of [...(shown.parentElement?.children ?? [])])
    if (other !== shown && other.textContent === shown.textContent) other.remove();
}

export function morphdom(live: Node, next: Element, options: { childrenOnly: true }): void {
  host.morphdom(live, next, options);
}

export async function copyText(text: string): Promise<void> {
  await host.copyText(text);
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
  const popup = new host.Popup(content, host.POPUP_TYPE.TEXT, '', options);
  popup.dlg.classList.add('ember-dialog');
  popup.dlg.setAttribute('aria-label', name);
  return { close: () => void popup.completeCancelled(), closed: popup.show() };
}

export async function confirmed(question: string, yes: string): Promise<boolean> {
  const content = Object.assign(document.createElement('p'), { textContent: question });
  return Boolean(
    await new host.Popup(content, host.POPUP_TYPE.CONFIRM, '', { okButton: yes, cancelButton: t`Cancel` }).show(),
  );
}

/** The place of the button that was pressed, or nothing if the user cancels. */
export async function chosen(content: HTMLElement, [first, ...others]: string[]): Promise<number | undefined> {
  // The host numbers its own button 1, and further ones from 2.
  const options = { okButton: first, customButtons: others, cancelButton: t`Cancel`, leftAlign: true };
  const result = await new host.Popup(content, host.POPUP_TYPE.CONFIRM, '', options).show();
  return result ? Number(result) - 1 : undefined;
}

/** Nothing if the user cancels. */
export async function askedText(question: string, text: string): Promise<string | undefined> {
  const content = Object.assign(document.createElement('p'), { textContent: question });
  const answer = await new host.Popup(content, host.POPUP_TYPE.INPUT, text, {
    okButton: t`Save`,
    cancelButton: t`Cancel`,
  }).show();
  return typeof answer === 'string' ? answer : undefined;
}
