// `ember.variables`: the story's variables as they stand at this app's message, or now.

import { boot, call, on, toJson } from './channel';
import { report } from './loader/errors';
import { difference } from './tavern-helper/difference';
import { chatValue, snapshot, type Known } from './tavern-helper/snapshot';
import { isTable, keysOf, valueAt, type Table } from './tavern-helper/tables';

/** Each change starts from what the one before has left. */
let lastChange: Promise<unknown> = Promise.resolve();

export const variables = {
  get,
  update,
  set(path: unknown, value: unknown): Promise<Table> {
    return update((values) => {
      const keys = keysOf(path, values);
      const parent = keys.slice(0, -1).reduce((holder, key) => (holder[key] ??= {}) as Table, values);
      parent[keys.at(-1) ?? ''] = value;
    });
  },
  /** Gives a function that stops it. */
  watch(listener: (values: Table, before: Table | undefined) => void): () => void {
    let told: string | undefined;
    return follow(() => {
      const [before, now] = [told, JSON.stringify(valuesIn(current()))];
      if (now === before) return;
      told = now;
      listener(JSON.parse(now) as Table, before === undefined ? before : (JSON.parse(before) as Table));
    });
  },
  /** Says whether the story ends at this app's message, now and whenever that changes. Gives a function that stops it. */
  watchIsLast(listener: (isLast: boolean) => void): () => void {
    let told: boolean | undefined;
    return follow(() => {
      const isLast = snapshot.own >= snapshot.length - 1;
      if (isLast !== told) listener((told = isLast));
    });
  },
};

/** Not only for new values: after a deletion the latest are some that the frame already had. */
function follow(look: () => void): () => void {
  let isStopped = false;
  const tell = (): void => {
    try {
      if (!isStopped) look();
    } catch (error) {
      report(error);
    }
  };
  current();
  on('snapshot', tell);
  tell();
  return () => void (isStopped = true);
}

function get(path?: unknown): unknown {
  const values = valuesIn(current()) ?? {};
  return path === undefined ? values : valueAt(values, keysOf(path, values));
}

function update(change: (values: Table) => unknown): Promise<Table> {
  const done = lastChange.then(async () => {
    const known = current();
    const [before, after] = [valuesIn(known), valuesIn(known) ?? {}];
    await change(after);
    const [old, wanted] = [before, after].map((values) => toJson({ stat_data: values })) as [string, string];
    const table = { of: 'message', tag: known?.tag ?? 0, isLatest: Boolean(boot.script), isCurrent: true } as const;
    await call({ kind: 'variables', ...table, ...difference(old, wanted) });
    return after;
  });
  lastChange = done.catch(() => undefined);
  return done;
}

/** The table of the app's message, or of the nearest before it that has values. */
function current(): Known | undefined {
  if (!boot.snapshot) throw new TypeError('write ember.variables in full, so that Ember can see that this app uses it');
  return chatValue('message', snapshot.nearest);
}

function valuesIn(known: Known | undefined): Table | undefined {
  const values = (JSON.parse(known?.json ?? '{}') as Table)['stat_data'];
  return isTable(values) ? values : undefined;
}
