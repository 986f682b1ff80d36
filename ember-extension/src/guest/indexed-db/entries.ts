// A database as the flat entries that the host keeps, and back.
//
// The empty key holds the schema. A store's name as JSON holds its last generated key, and with
// a line break and a record's key after it, that record.

import type { Connection, Library, RawDatabase, RawRecord, RawStore } from './library';
import { decode, encode } from './values';

export const SCHEMA = '';

/** `null` removes an entry. */
export type Changes = Map<string, string | null>;

export interface Schema {
  version: number;
  stores: (IDBObjectStoreParameters & {
    name: string;
    indexes: (IDBIndexParameters & { name: string; keyPath: string | string[] })[];
  })[];
}

/** The transactions by which Ember itself builds a copy. */
export const ownTransactions = new WeakSet<IDBTransaction>();

/** The keys that have been written in each store since they were last taken. */
const touched = new WeakMap<RawStore, IDBValidKey[]>();

/** Starts to note anew what is written. */
export function watchWrites(database: RawDatabase): void {
  for (const store of database.rawObjectStores.values()) {
    if (!touched.has(store)) watchStore(store);
    touched.set(store, []);
  }
}

function watchStore(store: RawStore): void {
  for (const name of ['put', 'delete', 'clear']) {
    const original = Reflect.get(store.records, name) as (...args: unknown[]) => unknown;
    Reflect.set(store.records, name, (...args: unknown[]) => {
      const result = original.apply(store.records, args);
      for (const { key } of (name === 'put' ? [args[0]] : result) as RawRecord[]) touched.get(store)?.push(key);
      return result;
    });
  }
}

/** The entries that `watchWrites` has noted, or with `whole` all that the database has. */
export async function entriesOf(database: RawDatabase, whole: boolean): Promise<Changes> {
  const entries: Changes = new Map(whole ? [[SCHEMA, JSON.stringify(schemaOf(database))]] : []);
  for (const store of database.rawObjectStores.values()) {
    const name = JSON.stringify(store.name);
    if (store.keyGenerator) entries.set(name, String(store.keyGenerator.num));
    for (const key of whole ? [...store.records.values()].map(({ key }) => key) : (touched.get(store) ?? [])) {
      const record = store.records.get(key);
      // Zero and minus zero are one key.
      entries.set(`${name}\n${await encode(key === 0 ? 0 : key)}`, record ? await encode(record.value) : null);
    }
  }
  return entries;
}

function schemaOf({ version, rawObjectStores }: RawDatabase): Schema {
  const stores = [...rawObjectStores.values()].map(({ name, keyPath, autoIncrement, rawIndexes }) => {
    const indexes = [...rawIndexes.values()].map(({ name, keyPath, unique, multiEntry }) => ({
      name,
      keyPath,
      unique,
      multiEntry,
    }));
    return { name, keyPath, autoIncrement, indexes };
  });
  return { version, stores };
}

/** A database with this schema and no records. Only a factory can make one. */
export function emptyDatabase(library: Library, name: string, { version, stores }: Schema): Promise<RawDatabase> {
  const request = new library.IDBFactory().open(name, version);
  return new Promise((resolve, reject) => {
    request.onupgradeneeded = () => {
      ownTransactions.add(request.transaction as IDBTransaction);
      for (const { name, indexes, ...options } of stores) {
        const store = request.result.createObjectStore(name, options);
        for (const { name, keyPath, ...options } of indexes) store.createIndex(name, keyPath, options);
      }
    };
    request.onerror = () => reject(request.error ?? new Error(`The database ${name} could not be rebuilt.`));
    request.onsuccess = () => {
      request.result.close();
      resolve((request.result as Connection)._rawDatabase);
    };
  });
}

export function applyEntries(database: RawDatabase, entries: Changes): void {
  const additions: [RawStore, RawRecord][] = [];
  for (const [entry, text] of entries) {
    if (entry === SCHEMA) continue;
    const [name = '', encodedKey] = entry.split('\n');
    const store = database.rawObjectStores.get(JSON.parse(name) as string);
    if (store?.keyGenerator && encodedKey === undefined) store.keyGenerator.num = Number(text);
    if (!store || encodedKey === undefined) continue;
    const key = decode(encodedKey) as IDBValidKey;
    store.deleteRecord(key);
    if (text !== null) additions.push([store, { key, value: decode(text) }]);
  }
  // Only now, or a value that has moved to another record would break a unique index.
  for (const [store, record] of additions) store.storeRecord(record, false);
}
