// The variables of a run: each scope as it would be stored, and the merge that templates see.
//
// A scope is never changed in place, so that taking back a template's changes is only a matter of
// keeping the scopes as they were. The merge is the templates' own copy.

import _ from 'ember:library/lodash';

import type { TemplateTables } from '../generated/protocol';
import { current, LIVE, parseData } from './current';

export type Table = Record<string, unknown>;
export type Scope = 'global' | 'initial' | 'local' | 'message' | 'cache';
export type Scopes = Record<Scope, Table>;

let given: Scopes;
let scopes: Scopes;
let merge: Table | undefined;

export function loadTables({ message, chat, global }: TemplateTables): void {
  const read = (json: string | null): Table => parseData(json ?? '{}');
  given = { global: read(global), initial: {}, local: read(chat), message: read(message), cache: {} };
  restoreScopes(given);
}

/** The JSON of those that have changed. */
export function changedTables(): TemplateTables {
  const json = (scope: Scope): string | null =>
    scopes[scope] === given[scope] ? null : JSON.stringify(scopes[scope]).replaceAll(LIVE, '');
  return { message: json('message'), chat: json('local'), global: json('global') };
}

export const presentScopes = (): Scopes => scopes;

export function restoreScopes(earlier: Scopes): void {
  if (earlier !== scopes) [scopes, merge] = [earlier, undefined];
}

export function scopeTable(scope: Scope): Table {
  if (scope === 'global') wantGlobal();
  return scopes[scope];
}

export function merged(): Table {
  if (merge) return merge;
  const { global, initial, local, message, cache } = scopes;
  const table: Table = _.cloneDeep({ ...global, ...initial, ...local, ...message, ...cache });
  // Only their names are known, and the user is asked once a template looks at one.
  for (const key of current.run.withheldKeys.filter((each) => !Object.hasOwn(table, each))) {
    const set = (value: unknown): void =>
      void Object.defineProperty(table, key, { value, writable: true, enumerable: true });
    Object.defineProperty(table, key, { get: wantGlobal, set, configurable: true });
  }
  return (merge = table);
}

/** `undefined` removes it. An empty path is the whole scope. */
export function write(scope: Scope, path: string[], value: unknown): void {
  const old = scopeTable(scope);
  const kept = scope === 'cache' || value === undefined ? value : (JSON.parse(JSON.stringify(value)) as unknown);
  if (path.length === 0) return restoreScopes({ ...scopes, [scope]: _.isPlainObject(kept) ? kept : {} });
  const view = merged();
  if (value !== undefined || _.has(old, path)) {
    const table = _.setWith({ ...old }, path, kept, (part) => (_.isObject(part) ? _.clone(part) : undefined));
    if (value === undefined) _.unset(table, path);
    scopes = { ...scopes, [scope]: table };
  }
  if (value === undefined) _.unset(view, path);
  else _.set(view, path, value);
}

function wantGlobal(): undefined {
  current.wants.global ||= current.run.tables.global === null;
}
