// Toasts, as text in the app's own frame, where they cannot pass for the host's.

import { showBriefMessage } from '../page/notice';

const SHOWN_MS = 6000;

export function toast(message?: unknown, title?: unknown): void {
  const parts = [title, message].filter((part) => part !== undefined && part !== null && part !== '');
  if (parts.length > 0) showBriefMessage(parts.map(String).join(': '), SHOWN_MS);
}

export const toastr = { info: toast, success: toast, warning: toast, error: toast };

/** The rest of the library, for a frame that has not loaded it. A toast goes by itself. */
export const idleToastr = { options: {}, clear: () => undefined, remove: () => undefined };
