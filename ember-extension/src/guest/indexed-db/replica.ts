// Keeps the frame's copy of one database in step with the chat's.

import type { DatabaseUpdate, Request } from '../../generated/protocol';
import { call } from '../channel';
import { applyEntries, emptyDatabase, entriesOf, SCHEMA, watchWrites, type Changes, type Schema } from './entries';
import type { Library, RawDatabase } from './library';

/** Characters in one call, which escaping may double. */
const PART = 500_000;

/** The host puts the parts of one frame together, so its writes go one after the other. */
let sending: Promise<unknown> = Promise.resolve();

export class Replica {
  readonly #library: Library;
  readonly #name: string;
  /** What the host had at `#revision`. */
  readonly #stored = new Map<string, string>();
  #revision: number | null = null;
  #holders = 0;
  #lastJob: Promise<unknown> = Promise.resolve();

  constructor(library: Library, name: string) {
    this.#library = library;
    this.#name = name;
  }

  get database(): RawDatabase | undefined {
    return this.#library.indexedDB._databases.get(this.#name);
  }

  /** Jobs run one at a time, so that others' changes never arrive in the middle of a transaction. */
  inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.#lastJob.then(job);
    this.#lastJob = result.catch(() => undefined);
    return result;
  }

  /** Takes in what other apps have changed. With `write` they then wait, until `release` even if this fails. */
  async begin(write: boolean): Promise<void> {
    if (write) this.#holders += 1;
    const update = await ask<DatabaseUpdate>({ kind: 'databaseBegin', name: this.#name, seen: this.#revision, write });
    if (update) await this.#takeIn(update);
    if (write && this.database) watchWrites(this.database);
  }

  release(): void {
    this.#holders -= 1;
    // Nobody waits for this, and the host logs a refusal.
    if (this.#holders === 0) ask({ kind: 'databaseEnd', name: this.#name }).catch(() => undefined);
  }

  /** Resolves once the changes will last. `whole` is for a database that was upgraded. */
  async commit(whole: boolean): Promise<void> {
    if (this.database) await this.#write(this.#differences(await entriesOf(this.database, whole), whole));
  }

  async commitDeletion(): Promise<void> {
    try {
      await this.#write(this.#differences(new Map(), true));
    } catch (error) {
      // The copy is gone, and must be made anew.
      this.#stored.clear();
      this.#revision = null;
      throw error;
    }
  }

  async #write(changes: Changes): Promise<void> {
    if (changes.size === 0) return;
    const sent = sending.then(() => this.#send(JSON.stringify([...changes])));
    sending = sent.catch(() => undefined);
    this.#remember(changes, (await sent) ?? 0);
  }

  async #send(text: string): Promise<number | undefined> {
    for (let start = 0; ;) {
      // A character of two units stays in one part.
      const end = start + PART + ((text.codePointAt(start + PART - 1) ?? 0) > 0xffff ? 1 : 0);
      const seen = end < text.length ? null : (this.#revision ?? 0);
      const revision = await ask<number>({
        kind: 'databaseWrite',
        name: this.#name,
        part: text.slice(start, end),
        seen,
      });
      if (seen !== null) return revision;
      start = end;
    }
  }

  async #takeIn({ revision, whole, entries }: DatabaseUpdate): Promise<void> {
    const changes = this.#differences(new Map(entries), whole);
    if (changes.has(SCHEMA)) await this.#rebuild(new Map([...this.#stored, ...changes]));
    else if (this.database) applyEntries(this.database, changes);
    this.#remember(changes, revision);
  }

  /** Another app has made, upgraded or deleted the database. Connections to the old one close. */
  async #rebuild(entries: Changes): Promise<void> {
    const text = entries.get(SCHEMA);
    const schema = text ? (JSON.parse(text) as Schema) : undefined;
    const [before, after] = [this.database, schema && (await emptyDatabase(this.#library, this.#name, schema))];
    const { _databases: databases } = this.#library.indexedDB;
    if (after) applyEntries(after, entries);
    if (after) databases.set(this.#name, after);
    else databases.delete(this.#name);
    for (const connection of before?.connections ?? []) {
      const versions = { oldVersion: connection.version, newVersion: schema?.version ?? null };
      // In a task of its own, where a handler that throws breaks nothing of ours.
      setTimeout(() => {
        if (!connection._closePending) connection.dispatchEvent(new IDBVersionChangeEvent('versionchange', versions));
        if (!connection._closePending) this.#library.forceCloseDatabase(connection);
      });
    }
  }

  #differences(entries: Changes, whole: boolean): Changes {
    const changes = new Map([...entries].filter(([key, text]) => text !== (this.#stored.get(key) ?? null)));
    for (const key of whole ? this.#stored.keys() : []) if (!entries.has(key)) changes.set(key, null);
    return changes;
  }

  #remember(changes: Changes, revision: number): void {
    this.#revision = revision;
    for (const [key, text] of changes) {
      if (text === null) this.#stored.delete(key);
      else this.#stored.set(key, text);
    }
  }
}

/** Gives undefined in a preview, whose databases last only as long as its frame. */
export async function ask<Result>(request: Request): Promise<Result | undefined> {
  try {
    return (await call(request)).value as Result;
  } catch (error) {
    const { name, message } = error as Error;
    if (name === 'NotAllowedError') return undefined;
    throw new DOMException(message, name);
  }
}
