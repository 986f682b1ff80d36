// What the parts of one card put on `parent` for each other.
//
// Each frame has a copy of the data, which is kept in step in place. A function runs where it was
// made, so in another frame it gives a promise. The exception is a getter such as `getState()`,
// whose result travels with the data, because no caller waits for one.

import { boot, call, on, toJson } from '../channel';
import { log } from '../console';
import { emitToCard, WITH_RESULT } from './events';
import { subscribe } from './listeners';
import { isTable } from './tables';

type Callable = (...args: unknown[]) => unknown;
type Outcome = { value: unknown } | { error: string };

interface Entry {
  value: unknown;
  /** What the value was when the host last had it. */
  json: string | null;
  /** Calls under way. What the host tells meanwhile is older than their answers. */
  sending: number;
}

/** Stands for a function. `result` is a getter's. */
interface Reference {
  [FUNCTION]: string;
  result?: unknown;
}

const FUNCTION = '$emberFunction';
/** Stands for what cannot leave its frame. Others see `null`, and never overwrite it with that. */
const LOCAL = '$emberLocal';
const MAX_DEPTH = 32;
/** Objects in one value. A framework's instance leads to no end of them. */
const MAX_OBJECTS = 20_000;
/** A plain object does not say when it changes. */
const LOOK_EVERY_MS = 250;

const later = setTimeout.bind(window);
const home = Math.random().toString(36).slice(2);
const entries = new Map<string, Entry>();
/** What other frames have shared, and this one has yet to look at. */
const unread = new Map(boot.shared);
const ownFunctions: [Callable, unknown][] = [];
const ownNumbers = new WeakMap<object, Map<Callable, number>>();
const stubs = new Map<string, Callable>();
const references = new WeakMap<Callable, Reference>();
/** The getters that another part of the card calls, which are read ahead. */
const getters = new Set(boot.getters);
const failed = new Set<string>();
const nameListeners: ((name: string) => void)[] = [];
let room = 0;
let timer: number | undefined;

export function watchSharedValues(): void {
  on('shared', ({ name, json }) => take(name, json));
  subscribe({ name: `${WITH_RESULT}call:${home}`, listener: serve, once: false });
}

export function sharedNames(): string[] {
  return [...new Set([...entries.keys(), ...unread.keys()])].filter(hasShared);
}

export function hasShared(name: string): boolean {
  return unread.has(name) || entries.get(name)?.value !== undefined;
}

/** Hears of each value that is set. */
export function onShared(listener: (name: string) => void): void {
  nameListeners.push(listener);
}

export function readShared(name: string): unknown {
  const json = unread.get(name);
  if (json !== undefined) {
    const value = revive(JSON.parse(json));
    entries.set(name, { value, json: jsonOf(name, { value }), sending: 0 });
  }
  unread.delete(name);
  if (entries.has(name)) keepLooking();
  return entries.get(name)?.value;
}

/** `undefined` deletes it. */
export function writeShared(name: string, value: unknown): void {
  const entry = entries.get(name) ?? { value, json: unread.get(name) ?? null, sending: 0 };
  const isSame = entries.has(name) && entry.value === value;
  unread.delete(name);
  entries.set(name, Object.assign(entry, { value }));
  // After the lines that fill it.
  queueMicrotask(() => void send(name, entry, !isSame));
  if (value !== undefined) for (const listener of nameListeners) listener(name);
  keepLooking();
}

/** As data, for another frame of the card. */
export function describe(value: unknown, holder?: object, name = '', above: object[] = []): unknown {
  if (typeof value === 'function') return referenceTo(value as Callable, holder, name, above);
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (above.length === 0) room = MAX_OBJECTS;
  if (--room < 0 || above.length > MAX_DEPTH || above.includes(value) || isOfThisFrame(value)) return { [LOCAL]: true };
  const path = [...above, value];
  if (Array.isArray(value)) return value.map((item) => describe(item, undefined, '', path));
  return Object.fromEntries(keysOf(value).map((key) => [key, describe(memberOf(value, key), value, key, path)]));
}

/** With `old`, what can be is changed in place, since code keeps hold of the parts of a shared object. */
export function revive(data: unknown, old?: unknown): unknown {
  if (isTable(data) && FUNCTION in data) return functionFor(data as unknown as Reference);
  if (isTable(data) && LOCAL in data) return old ?? null;
  if (old instanceof Date && old.toJSON() === data) return old;
  if (typeof data !== 'object' || data === null) return data;
  const isObject = typeof old === 'object' && old !== null;
  const target = isObject && Array.isArray(old) === Array.isArray(data) ? old : Array.isArray(data) ? [] : {};
  for (const key of Object.keys(target)) if (!(key in data)) Reflect.deleteProperty(target, key);
  if (Array.isArray(data)) Reflect.set(target, 'length', data.length);
  for (const [key, member] of Object.entries(data)) {
    if (key === '__proto__') continue;
    const before = memberOf(target, key);
    const next = revive(member, before);
    if (next !== before) Reflect.set(target, key, next);
  }
  return target;
}

function memberOf(holder: object, key: string): unknown {
  try {
    return Reflect.get(holder, key);
  } catch {
    // An accessor that is not ready.
    return undefined;
  }
}

function isOfThisFrame(value: object): boolean {
  const isOpaque = [EventTarget, Map, Set, Promise, Blob, ArrayBuffer].some((kind) => value instanceof kind);
  return isOpaque || value === parent || 'jquery' in value || ArrayBuffer.isView(value);
}

/** With the methods and accessors of its classes. */
function keysOf(value: object): string[] {
  const keys = Object.keys(value);
  let kind = Object.getPrototypeOf(value) as object | null;
  for (; kind && kind !== Object.prototype; kind = Object.getPrototypeOf(kind) as object | null)
    keys.push(...Object.getOwnPropertyNames(kind).filter((key) => key !== 'constructor'));
  return keys;
}

function referenceTo(callable: Callable, holder: object | undefined, name: string, above: object[]): Reference {
  const known = references.get(callable);
  if (known) return known;
  const numbers = ownNumbers.get(holder ?? callable) ?? new Map<Callable, number>();
  ownNumbers.set(holder ?? callable, numbers);
  if (!numbers.has(callable)) numbers.set(callable, ownFunctions.push([callable, holder]) - 1);
  const reference = { [FUNCTION]: `${home}:${numbers.get(callable)}` };
  if (!getters.has(name) || callable.length > 0 || callable.constructor.name !== 'Function') return reference;
  try {
    const result = callable.call(holder);
    if (!(result instanceof Promise)) return { ...reference, result: describe(result, undefined, '', above) ?? null };
    getters.delete(name);
  } catch {
    // It is not ready. A caller gets the error through the promise.
  }
  return reference;
}

function functionFor(reference: Reference): Callable | undefined {
  const id = String(reference[FUNCTION]);
  const [owner, number] = id.split(':');
  if (owner === home) return ownFunctions[Number(number)]?.[0];
  const stub: Callable =
    stubs.get(id) ??
    ((...args) => {
      const latest = references.get(stub);
      return latest && 'result' in latest && args.length === 0 ? revive(latest.result) : callIn(owner, number, args);
    });
  stubs.set(id, stub);
  references.set(stub, reference);
  return stub;
}

/** A frame that has gone gives nothing: status bars come and go, and leave their callbacks behind. */
async function callIn(owner: string | undefined, number: string | undefined, args: unknown[]): Promise<unknown> {
  void sendChanges();
  const [outcome] = (await emitToCard(`${WITH_RESULT}call:${owner}`, [Number(number), describe(args)])) as Outcome[];
  if (outcome && 'error' in outcome) throw new Error(outcome.error);
  return revive(outcome?.value);
}

async function serve(number: unknown, args: unknown): Promise<Outcome> {
  try {
    const [callable, holder] = ownFunctions[Number(number)] as [Callable, unknown];
    return { value: describe(await callable.apply(holder, revive(args) as unknown[])) };
  } catch (error) {
    return { error: String(error) };
  } finally {
    // The caller finds what the call has changed.
    await sendChanges();
  }
}

function keepLooking(): void {
  const look = (): void => {
    const start = performance.now();
    void sendChanges();
    timer = later(look, Math.max(LOOK_EVERY_MS, 50 * (performance.now() - start)));
  };
  timer ??= later(look, LOOK_EVERY_MS);
}

function sendChanges(): Promise<unknown> {
  return Promise.all([...entries].map(([name, entry]) => send(name, entry, false)));
}

async function send(name: string, entry: Entry, replaces: boolean): Promise<void> {
  try {
    const [json, before] = [jsonOf(name, entry), entry.json];
    if (json === before) return;
    entry.json = json;
    entry.sending += 1;
    const request = { name, before: replaces ? null : before, json };
    const { value } = await call({ kind: 'share', ...request }).finally(() => (entry.sending -= 1));
    if (value !== json) take(name, value as string | null);
  } catch (error) {
    if (!failed.has(name)) log('warn', `parent.${name}: ${String(error)}`);
    failed.add(name);
  }
}

function jsonOf(name: string, { value }: Pick<Entry, 'value'>): string | null {
  return toJson(describe(value, undefined, name)) ?? null;
}

function take(name: string, json: string | null): void {
  const entry = entries.get(name);
  if (!entry) {
    if (json === null) unread.delete(name);
    else unread.set(name, json);
  } else if (entry.sending === 0 && jsonOf(name, entry) !== entry.json) {
    // The host merges this frame's own change, and answers with both.
    void send(name, entry, false);
  } else if (entry.sending === 0) {
    entry.value = json === null ? undefined : revive(JSON.parse(json), entry.value);
    entry.json = jsonOf(name, entry);
  }
  if (json !== null) for (const listener of nameListeners) listener(name);
}
