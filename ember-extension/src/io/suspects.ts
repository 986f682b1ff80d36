// The record of running apps, in `localStorage` because only that is written before a freeze.

import type { Effect } from '../generated/protocol';

const KEY = 'ember.suspects.v1';

let record: { suspects: string[]; held: string[] } | undefined;

/** Only an earlier page's suspects count. This one is evidently not frozen. */
export function heldApps(): string[] {
  return record?.held ?? localStorage.getItem(KEY)?.split(' ').filter(Boolean) ?? [];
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
  if (record) localStorage.setItem(KEY, [...record.held, ...(inUse ? record.suspects : [])].join(' '));
}
