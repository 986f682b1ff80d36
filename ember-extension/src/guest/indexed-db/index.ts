// IndexedDB, which throws in a frame without an origin.
//
// fake-indexeddb does the work in memory. Here each of its transactions is made to start from the
// chat's data, and to complete only once the host has kept what it wrote.

import { replaceMethod } from '../guards/primitives';
import { ownTransactions, type Schema } from './entries';
import type { Library, Transaction } from './library';
import { ask, Replica } from './replica';

const GLOBAL = 'fakeIndexedDB';

type ReplicaOf = (name: string) => Replica;

/** After the libraries have loaded. Only an app that mentions IndexedDB has this one. */
export function installIndexedDb(): void {
  const library = Reflect.get(window, GLOBAL) as Library | undefined;
  if (!library) return;
  for (const [name, value] of Object.entries<unknown>({ ...library })) {
    if (/^(indexedDB|IDB)/.test(name))
      Object.defineProperty(window, name, { configurable: true, writable: true, value });
  }
  const replicas = new Map<string, Replica>();
  const replicaOf: ReplicaOf = (name) => {
    const replica = replicas.get(name) ?? new Replica(library, name);
    replicas.set(name, replica);
    return replica;
  };
  connectFactory(library, replicaOf);
  connectTransactions(library, replicaOf);
  reportHandlerErrors(library);
}

function connectFactory({ indexedDB: factory, IDBFactory }: Library, replicaOf: ReplicaOf): void {
  for (const method of ['open', 'deleteDatabase']) {
    replaceMethod(IDBFactory.prototype, method, (original, self, ...args: unknown[]) => {
      if (self !== factory || args.length === 0) return original(self, ...args);
      const name = String(args[0]);
      const request = original(self, name, ...args.slice(1)) as IDBRequest;
      const replica = replicaOf(name);
      // If this fails, so does each transaction, and there the app hears why.
      const begun = replica.inTurn(() => replica.begin(true)).catch(() => undefined);
      // The library joins this queue a task from now.
      self._connectionQueues.set(name, Promise.all([self._connectionQueues.get(name), begun]));
      releaseAtEnd(request, replica, method === 'deleteDatabase');
      return request;
    });
  }
  replaceMethod(IDBFactory.prototype, 'databases', async (original, self) => {
    const schemas = await ask<[string, string][]>({ kind: 'databaseList' });
    return schemas?.map(([name, text]) => ({ name, version: (JSON.parse(text) as Schema).version })) ?? original(self);
  });
}

/** A deletion succeeds only once the host has it. */
function releaseAtEnd(request: IDBRequest, replica: Replica, deletes: boolean): void {
  const dispatch = request.dispatchEvent.bind(request);
  const end = (event: Event): boolean => {
    replica.release();
    return dispatch(event);
  };
  request.dispatchEvent = (event) => {
    if (event.type !== 'success' && event.type !== 'error') return dispatch(event);
    if (event.type === 'error' || !deletes) return end(event);
    void replica
      .inTurn(() => replica.commitDeletion())
      .catch((error: unknown) => {
        Object.assign(request, { error });
        Object.assign(event, { type: 'error' });
      })
      .then(() => end(event));
    return true;
  };
}

function connectTransactions({ IDBTransaction: { prototype } }: Library, replicaOf: ReplicaOf): void {
  const step = prototype._start;
  /** For each transaction whose turn it is, what to call when it has no requests left. */
  const running = new WeakMap<Transaction, () => void>();

  const run = async (transaction: Transaction, replica: Replica): Promise<void> => {
    const writes = transaction.mode !== 'readonly';
    const isOver = (): boolean => transaction._state === 'finished';
    try {
      await replica.begin(writes);
      if (transaction.db._rawDatabase !== replica.database)
        throw new DOMException('The database has been upgraded or deleted.', 'AbortError');
      await new Promise<void>((resolve) => {
        running.set(transaction, resolve);
        transaction._start();
      });
      if (isOver()) return;
      transaction._state = 'committing';
      if (writes) await replica.commit(transaction.mode === 'versionchange');
    } catch (error) {
      if (isOver()) return;
      transaction._abort(null);
      transaction.error = error as DOMException;
      return;
    } finally {
      if (writes) replica.release();
    }
    step.call(transaction);
  };

  prototype._start = function () {
    if (ownTransactions.has(this)) return step.call(this);
    const done = running.get(this);
    if (!done) {
      this._started = true;
      const replica = replicaOf(this.db.name);
      void replica.inTurn(() => run(this, replica));
    } else if (this._requests.some(({ request }) => request.readyState !== 'done')) step.call(this);
    else done();
  };
}

/** The library aborts a transaction whose handler throws, and says nothing of the error. */
function reportHandlerErrors({ IDBRequest: { prototype } }: Library): void {
  replaceMethod(Object.getPrototypeOf(prototype) as EventTarget, 'dispatchEvent', (dispatch, self, event: unknown) => {
    try {
      return dispatch(self, event);
    } catch (error) {
      if (error instanceof AggregateError) for (const each of error.errors) reportError(each);
      throw error;
    }
  });
}
