// Ember's IndexedDB database.

import { Failure, phrase } from '../phrase';

const NAME = 'ember';
/** The format of what is stored. A database of a later format refuses to open, and stays as it is. */
const VERSION = 1;

type StoreName = 'journal' | 'libraries';

let opening: Promise<IDBDatabase> | undefined;

function open(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(NAME, VERSION);
    request.onupgradeneeded = () => {
      request.result.createObjectStore('journal', { keyPath: ['user', 'chat', 'key'] });
      request.result.createObjectStore('libraries');
    };
    request.onerror = () => reject(request.error ?? new Failure(phrase`IndexedDB did not open`));
    request.onsuccess = () => {
      const database = request.result;
      // Phones close the connections of tabs in the background.
      database.onclose = database.onversionchange = () => {
        database.close();
        opening = undefined;
      };
      resolve(database);
    };
  });
}

/** Resolves, to the result of the request that `work` returns, once the transaction is committed. */
export async function transact<Result = void>(
  name: StoreName,
  mode: IDBTransactionMode,
  work: (store: IDBObjectStore) => IDBRequest<Result> | void,
): Promise<Result> {
  const database = await (opening ??= open()).catch((error: unknown) => {
    opening = undefined;
    throw error;
  });
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(name, mode);
    const request = work(transaction.objectStore(name));
    transaction.oncomplete = () => resolve(request?.result as Result);
    transaction.onabort = () => reject(transaction.error ?? new Failure(phrase`the browser did not store this`));
  });
}
