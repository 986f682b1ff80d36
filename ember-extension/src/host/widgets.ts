// Small services of the host's interface.

export { t } from '/scripts/i18n.js';
export { copyText } from '/scripts/utils.js';

declare const toastr: Record<'info' | 'success' | 'warning' | 'error', (text: string, title: string, options: object) => void>;

export function toast(level: keyof typeof toastr, text: string, options: object = {}): void {
  toastr[level](text, 'Ember', { preventDuplicates: true, ...options, escapeHtml: true });
}

export function settingsColumn(): Element | null {
  return document.querySelector('#extensions_settings2');
}
