// Copies the app's console output to the host, where the Inspector shows it.

import type { Level, Translatable } from '../generated/protocol';
import { wording } from '../phrase';
import { notify } from './channel';

const LEVELS = { debug: 'debug', log: 'info', info: 'info', warn: 'warn', error: 'error' } as const;

const browsers = { info: console.info.bind(console), warn: console.warn.bind(console) };
let complaints = 0;

/** A line of Ember's own, which the Inspector shows in the reader's language. */
export function log(level: keyof typeof browsers, words: Translatable): void {
  browsers[level](wording(words));
  notify({ kind: 'console', level, text: words });
}

/** How many warnings and errors the app has logged. */
export function complaintsSoFar(): number {
  return complaints;
}

export function installConsole(): void {
  for (const [name, level] of Object.entries(LEVELS) as [keyof typeof LEVELS, Level][]) {
    const print = console[name].bind(console);
    console[name] = (...values: unknown[]) => {
      print(...values);
      if (level === 'warn' || level === 'error') complaints++;
      notify({ kind: 'console', level, text: values.map(describe).join(' ') });
    };
  }
}

function describe(value: unknown): string {
  if (typeof value !== 'object' || value === null || value instanceof Error) return String(value);
  if (value instanceof Element) return `<${value.localName}>`;
  try {
    return JSON.stringify(value);
  } catch {
    return '[an object that JSON cannot hold]';
  }
}
