// The parts of fake-indexeddb that Ember relies on. Most are private to it, so its version is pinned.

export interface RawRecord {
  key: IDBValidKey;
  value: unknown;
}

export interface RawStore {
  name: string;
  keyPath: string | string[] | null;
  autoIncrement: boolean;
  keyGenerator: { num: number } | null;
  rawIndexes: Map<string, { name: string; keyPath: string | string[]; unique: boolean; multiEntry: boolean }>;
  records: {
    get(key: IDBValidKey): RawRecord | undefined;
    values(): Iterable<RawRecord>;
  };
  storeRecord(record: RawRecord, noOverwrite: boolean): void;
  deleteRecord(key: IDBValidKey): void;
}

export interface RawDatabase {
  name: string;
  version: number;
  rawObjectStores: Map<string, RawStore>;
  connections: Connection[];
}

export interface Connection extends IDBDatabase {
  _rawDatabase: RawDatabase;
  _closePending: boolean;
}

export interface Transaction extends IDBTransaction {
  db: Connection;
  error: DOMException | null;
  _state: 'active' | 'inactive' | 'committing' | 'finished';
  _started: boolean;
  _requests: { request: IDBRequest }[];
  /** Runs the next request and schedules itself again, or else completes the transaction. */
  _start: (this: Transaction) => void;
  _abort(errorName: string | null): void;
}

export interface Factory extends IDBFactory {
  _databases: Map<string, RawDatabase>;
  /** For each name, what the next `open` or `deleteDatabase` waits for. */
  _connectionQueues: Map<string, Promise<unknown>>;
}

export interface Library {
  indexedDB: Factory;
  IDBFactory: (new () => Factory) & { prototype: Factory };
  IDBTransaction: { prototype: Transaction };
  IDBRequest: { prototype: IDBRequest };
  forceCloseDatabase(connection: Connection): void;
}
