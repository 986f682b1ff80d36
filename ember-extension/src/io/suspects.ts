// The record of running apps, in `localStorage` because only that is written before a freeze.

import type { Effect } from '../generated/protocol';

const KEY = 'ember.suspects.v1';

let record = { suspects: [] as string[], held: [] as string[] };

export function heldApps(): string[] {
  return localStorage.getItem(KEY)?.split(' ').filter(Boolean) ?? [];
}

export function recordSuspects({ suspects, held }: Extract<Effect, { kind: 'watch' }>): void {
  record = { suspects, held };
  write(!document.hidden);
}

/** A page that hears these is not frozen. Phones end hidden tabs without a word. */
export function watchPageLife(): void {
  addEventListener('pagehide', () => write(false));
  document.addEventListener('visibilitychange', () => write(!document.hidden));
}

function write(inUse: boolean): void {
  localStorage.setItem(KEY, [...record.held, ...(inUse ? record.suspects : [])].join(' '));
}
