// Ember's object in the user's settings.

import { saveSettings as saveAll } from '/script.js';

import type { Effect, JsonValue } from '../generated/protocol';
import { context } from './context';

const KEY = 'ember';

let saving = false;
let again = false;

export function storedSettings(): JsonValue {
  return context().extensionSettings[KEY] ?? null;
}

/** Those of Ember 4 and Ember 3, which are only ever read. */
export function earlierSettings(): string {
  const { Ember4, Ember } = context().extensionSettings;
  return JSON.stringify({ Ember4, Ember });
}

export function saveSettings({ version, section, value }: Extract<Effect, { kind: 'saveSettings' }>): void {
  Object.assign((context().extensionSettings[KEY] ??= {}), { version, [section]: value });
  void flushSettings();
}

/** At once, because the host's delayed save is lost on a reload; in turn, to keep the order. */
export async function flushSettings(): Promise<void> {
  again = true;
  if (saving) return;
  saving = true;
  while (again) {
    again = false;
    await saveAll();
  }
  saving = false;
}
