// What the app may read of the story, as the host last told it.

import type { Outline, PartKind, Snapshot } from '../../generated/protocol';
import { on } from '../channel';

export interface Known {
  tag: number;
  json: string;
}

export let snapshot: Omit<Snapshot, 'facts'> & Outline;

let facts = new Map<string, Known>();
const listeners: ((of: PartKind, index: number, before: Known | undefined) => void)[] = [];

export function installSnapshot(first: Snapshot): void {
  take(first);
  on('snapshot', ({ snapshot: next }) => {
    const before = facts;
    take(next);
    for (const { part, json } of next.facts) {
      if (json !== null) for (const listener of listeners) listener(part.of, part.index, before.get(`${part.of}${part.index}`));
    }
  });
}

/** Undefined when the app may not read it. */
export function fact(of: PartKind, index = 0): Known | undefined {
  return facts.get(`${of}${index}`);
}

/** Hears of each fact that is new or has changed. */
export function onFact(listener: (typeof listeners)[number]): void {
  listeners.push(listener);
}

export function notAllowed(what: string, permission: string): Error {
  const message = `this app may not read ${what}; that needs ${permission}, which the user denied or the app did not ask for`;
  return Object.assign(new Error(message), { name: 'NotAllowedError' });
}

/** Expands the macros that the host has given values for. `other` gets the rest. */
export function withMacros(text: string, other = (macro: string): string => macro): string {
  const values = new Map(snapshot.macros);
  return text.replace(/\{\{([^{}]*)\}\}/g, (macro, name: string) => values.get(name.trim().toLowerCase()) ?? other(macro));
}

function take({ facts: told, ...rest }: Snapshot): void {
  snapshot = { ...rest, ...rest.outline };
  const before = facts;
  facts = new Map();
  for (const { part, tag, json } of told) {
    const key = `${part.of}${part.index}`;
    const known = json === null ? before.get(key) : { tag, json };
    if (known) facts.set(key, known);
  }
}
