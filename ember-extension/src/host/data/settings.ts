// Ember's object in the user's settings.

import type { Effect, JsonValue } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import { context, onHostEvent } from '../api/context';
import { host } from '../api/modules';
import { t, toast } from '../api/widgets';

const KEY = 'ember';

let saves: number | undefined;
let next: Promise<void> | undefined;
let latest: Promise<unknown> = Promise.resolve();

export function storedSettings(): JsonValue {
  return context().extensionSettings[KEY] ?? null;
}

/** Those of Ember 4 and Ember 3, which are only ever read. */
export function earlierSettings(): string {
  const { Ember4, Ember } = context().extensionSettings;
  return JSON.stringify({ Ember4, Ember });
}

export function saveOptions({ version, options }: Extract<Effect, { kind: 'saveOptions' }>): void {
  Object.assign((context().extensionSettings[KEY] ??= {}), { version, options });
  flushSettings().catch(() => toast('error', t`Ember's settings could not be saved.`));
}

/** Empties a section that is in a file of its own now. That goes with the host's next save. */
export function dropMovedSetting(section: 'grants' | 'library', empty: [] | undefined): void {
  const settings = context().extensionSettings[KEY];
  if (settings?.['version'] === 1) Object.assign(settings, { [section]: empty });
}

/** At once, because the host's delayed save is lost on a reload; in turn, to keep the order. */
export function flushSettings(): Promise<void> {
  // The host swallows a failure, and announces only a success.
  if (saves === undefined) onHostEvent('SETTINGS_UPDATED', () => void (saves = (saves ?? 0) + 1));
  saves ??= 0;
  next ??= latest.then(async () => {
    next = undefined;
    const before = saves;
    await host.saveSettings();
    if (saves === before) throw new Failure(phrase`SillyTavern did not save its settings`);
  });
  latest = next.catch(() => undefined);
  return next;
}
