// Globals that one part of a card shares with the others.
//
// Another frame gets a copy of the data. Its functions run where they were made, and give promises.

import { emitToCard, WITH_RESULT } from './events';
import { emit, subscribe } from './listeners';
import { firstValues } from './mvu';
import { isTable, valueAt } from './tables';

type Outcome = { value: unknown } | { error: string };

const FUNCTION = '$emberFunction';
const MAX_DEPTH = 8;

const own = new Set<string>();

export const globals = { initializeGlobal, waitGlobalInitialized };

function initializeGlobal(name: string, value: unknown): void {
  own.add(name);
  Reflect.set(window, name, value);
  const serve = (event: string, listener: (...args: unknown[]) => unknown): unknown =>
    subscribe({ name: `${WITH_RESULT}${event}:${name}`, listener, once: false });
  serve('get', () => ({ value: describe(value, []) }));
  serve('call', async (path, args): Promise<Outcome> => {
    const memberOf = (keys: string[]): unknown =>
      keys.reduce((holder, key) => Reflect.get(Object(holder) as object, key) as unknown, value);
    try {
      const keys = path as string[];
      if (valueAt(describe(value, []), [...keys, FUNCTION]) === undefined)
        throw new TypeError(`${name}.${keys.join('.')} is not a function`);
      return {
        value: (await Reflect.apply(
          memberOf(keys) as () => unknown,
          memberOf(keys.slice(0, -1)),
          args as unknown[],
        )) as unknown,
      };
    } catch (error) {
      return { error: String(error) };
    }
  });
  emit(announcement(name));
  void emitToCard(announcement(name), []);
}

async function waitGlobalInitialized(name: string): Promise<unknown> {
  if (name === 'Mvu') await firstValues();
  while (name !== 'Mvu' && !own.has(name)) {
    const announced = new Promise((listener) => subscribe({ name: announcement(name), listener, once: true }));
    const [shared] = (await emitToCard(`${WITH_RESULT}get:${name}`, [])) as { value: unknown }[];
    if (shared) {
      Reflect.set(window, name, revive(name, shared.value));
      break;
    }
    await announced;
  }
  return Reflect.get(window, name) as unknown;
}

function announcement(name: string): string {
  return `global_${name}_initialized`;
}

function describe(value: unknown, path: string[]): unknown {
  if (typeof value === 'function') return { [FUNCTION]: path };
  if (typeof value !== 'object' || value === null) return value;
  if (path.length > MAX_DEPTH) return null;
  if (Array.isArray(value)) return value.map((item, index) => describe(item, [...path, String(index)]));
  const prototype = Object.getPrototypeOf(value) as object | null;
  const methods =
    prototype && prototype !== Object.prototype
      ? Object.getOwnPropertyNames(prototype).filter((key) => key !== 'constructor')
      : [];
  return Object.fromEntries(
    [...methods, ...Object.keys(value)].map((key) => [key, describe(Reflect.get(value, key), [...path, key])]),
  );
}

function revive(name: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => revive(name, item));
  if (!isTable(value)) return value;
  if (!(FUNCTION in value))
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, revive(name, member)]));
  return async (...args: unknown[]) => {
    const [outcome = { error: `the script that shared ${name} has stopped` }] = (await emitToCard(
      `${WITH_RESULT}call:${name}`,
      [value[FUNCTION], args],
    )) as Outcome[];
    if ('error' in outcome) throw new Error(outcome.error);
    return outcome.value;
  };
}
