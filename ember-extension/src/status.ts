// How Ember is doing, for `globalThis.Ember` and the settings section.

import manifest from '../../manifest.json';

export type Phase = 'created' | 'starting' | 'ready' | 'failed';

interface Status {
  version: string;
  phase: Phase;
  error: string | undefined;
  /** What Ember uses and this SillyTavern does not export. */
  missing: string[];
}

export const status: Status = {
  version: manifest.version,
  phase: 'created',
  error: undefined,
  missing: [],
};
Object.assign(globalThis, { Ember: status });

const listeners: (() => void)[] = [];

export function onStatus(listener: () => void): void {
  listeners.push(listener);
  listener();
}

export function setPhase(phase: Phase, error?: string): void {
  if (status.phase === 'failed') return;
  Object.assign(status, { phase, error });
  performance.mark(`ember:${phase}`);
  for (const listener of listeners) listener();
}
