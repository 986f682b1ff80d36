// Toasts, as text in the app's own frame, where they cannot pass for the host's.

import { say } from '../page/notice';

export function toast(message?: unknown, title?: unknown): void {
  const parts = [title, message].filter((part) => part !== undefined && part !== null && part !== '');
  if (parts.length > 0) say(parts.map(String).join(': '));
}

export const toastr = { info: toast, success: toast, warning: toast, error: toast };
