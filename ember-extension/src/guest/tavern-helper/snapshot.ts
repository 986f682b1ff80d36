// What the app may read of the story, as the host last told it.

import type { Permission, Snapshot, Translatable, ValueKind } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import { notify, on } from '../channel';

export interface Known {
  tag: number;
  json: string;
}

export let snapshot: Omit<Snapshot, 'values'>;

/** Whether a read is being made `onTrial`. */
export let isTrying = false;

const lacked = new Set<Permission>();
let values = new Map<string, Known>();
const listeners: ((of: ValueKind, index: number, before: Known | undefined) => void)[] = [];

export function installSnapshot(first: Snapshot): void {
  take(first);
  on('snapshot', ({ snapshot: next }) => {
    const before = values;
    take(next);
    for (const { name, json } of next.values) {
      if (json !== null)
        for (const listener of listeners) listener(name.of, name.index, before.get(`${name.of}${name.index}`));
    }
  });
}

/** Undefined when the app may not read it. */
export function chatValue(of: ValueKind, index = 0): Known | undefined {
  return values.get(`${of}${index}`);
}

/** Hears of each value that is new or has changed. */
export function onChatValue(listener: (typeof listeners)[number]): void {
  listeners.push(listener);
}

/** For reading what the app has not asked for, and may not want. A failure then raises no question. */
export function onTrial<Result>(read: () => Result): Result {
  isTrying = true;
  try {
    return read();
  } finally {
    isTrying = false;
  }
}

/** The user is asked, if inference missed the need. */
export function notAllowed(what: Translatable, permission: Permission): Error {
  if (!isTrying && !lacked.has(permission)) {
    lacked.add(permission);
    notify({ kind: 'lacks', permission });
  }
  const words = phrase`this app may not read ${what}; that needs ${permission}, which the user denied or the app did not ask for`;
  return Object.assign(new Failure(words), { name: 'NotAllowedError' });
}

/** Expands the macros that the host has given values for. `other` gets the rest. */
export function withMacros(text: string, other = (macro: string): string => macro): string {
  const macros = new Map(snapshot.macros);
  return text.replace(
    /\{\{([^{}]*)\}\}|<(user|char|bot)>/gi,
    (macro, braced?: string, angled: string = '') =>
      macros.get((braced ?? angled.replace(/bot/i, 'char')).trim().toLowerCase()) ?? other(macro),
  );
}

function take({ values: told, ...rest }: Snapshot): void {
  snapshot = rest;
  const before = values;
  values = new Map();
  for (const { name, tag, json } of told) {
    const key = `${name.of}${name.index}`;
    const known = json === null ? before.get(key) : { tag, json };
    if (known) values.set(key, known);
  }
}
