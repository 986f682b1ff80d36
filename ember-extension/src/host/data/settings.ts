// Ember's object in the user's settings.

import type { Effect, JsonValue } from '../../generated/protocol';
import { context } from '../api/context';

const KEY = 'ember';

export function storedSettings(): JsonValue {
  return context().extensionSettings[KEY] ?? null;
}

/** Those of Ember 4 and Ember 3, which are only ever read. */
export function earlierSettings(): string {
  const { Ember4, Ember } = context().extensionSettings;
  return JSON.stringify({ Ember4, Ember });
}

/** That goes with the host's next save. */
export function copyOptions({ version, options }: Extract<Effect, { kind: 'copyOptions' }>): void {
  Object.assign((context().extensionSettings[KEY] ??= {}), { version, options });
}

/** Empties a section that is in a file of its own now. That goes with the host's next save. */
export function dropMovedSetting(section: 'grants' | 'library', empty: [] | undefined): void {
  const settings = context().extensionSettings[KEY];
  if (settings?.['version'] === 1) Object.assign(settings, { [section]: empty });
}
