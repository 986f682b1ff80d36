// `getvar`, `setvar` and their kin.

import _ from 'ember:library/lodash';

import { earlierTable, positionOf, type MessageFilter } from './chat';
import { current } from './current';
import { merged, scopeTable, write, type Scope } from './tables';

interface Options {
  scope?: Scope;
  inscope?: Scope;
  outscope?: Scope;
  flags?: string;
  results?: string;
  defaults?: unknown;
  merge?: boolean;
  clone?: boolean;
  min?: number;
  max?: number;
  /** A member of the JSON text that the key holds. */
  index?: string | number;
  withMsg?: MessageFilter;
}

type Key = string | string[] | null | undefined;
type Member = string | number | undefined;

const SCOPES = ['global', 'initial', 'local', 'message', 'cache'];
const FLAGS = ['n', 'nx', 'xx', 'nxs', 'xxs'];

/** Each takes its options last, and they are given a scope by names such as `getLocalVar`. */
export function variableFunctions(): Record<string, unknown> {
  const all: Record<string, unknown> = {};
  for (const [suffix, scope] of [['var'], ['LocalVar', 'local'], ['GlobalVar', 'global'], ['MessageVar', 'message']]) {
    const read = (given: unknown): Options => ({ ...optionsOf(given), ...(scope && { scope: scope as Scope }) });
    Object.assign(all, {
      [`get${suffix}`]: (key: Key, options?: unknown) => get(key, read(options)),
      [`set${suffix}`]: (key: Key, value: unknown, options?: unknown) => set(key, value, read(options)),
      [`inc${suffix}`]: (key: Key, by = 1, options?: unknown) => add(key, Number(by), read(options)),
      [`dec${suffix}`]: (key: Key, by = 1, options?: unknown) => add(key, -by, read(options)),
      [`del${suffix}`]: (key: Key, member?: Member, options?: unknown) => remove(key, member, read(options)),
      [scope ? `insert${suffix}` : 'insvar']: (key: Key, value: unknown, at?: Member, options?: unknown) =>
        insert(key, value, at, read(options)),
    });
  }
  return all;
}

function optionsOf(given: unknown): Options {
  if (typeof given !== 'string') return _.isPlainObject(given) ? given : {};
  return SCOPES.includes(given) ? { scope: given as Scope } : { [FLAGS.includes(given) ? 'flags' : 'results']: given };
}

function get(key: Key, { scope, withMsg, index, defaults, clone }: Options): unknown {
  const elsewhere = scope === 'message' && withMsg && otherMessage(withMsg);
  const isMerged = !scope || scope === 'message' || scope === 'cache';
  const table = elsewhere ? elsewhere.table : isMerged ? merged() : scopeTable(scope);
  let value = at(table, key);
  if (index !== undefined) value = _.get(parsed(value), [String(index)]);
  if (value === undefined) return defaults;
  return clone || !isMerged ? _.cloneDeep(value) : value;
}

function set(key: Key, value: unknown, options: Options): unknown {
  const { scope = 'message', flags = 'n', index, withMsg, results } = options;
  if (!SCOPES.includes(scope)) throw new TypeError(`no scope is named "${scope}"; use one of: ${SCOPES.join(', ')}`);
  if (withMsg && otherMessage(withMsg)) throw new RangeError('a template changes only the present variables');
  const old = get(key, { index });
  const exists = (flags.endsWith('s') ? at(scopeTable(scope), key) : old) !== undefined;
  if (flags.startsWith(exists ? 'nx' : 'xx')) return undefined;
  const fresh = options.merge ? joined(old, value) : value;
  const whole = index === undefined ? fresh : JSON.stringify(Object.assign(parsed(get(key, {})), { [index]: fresh }));
  write(scope, pathOf(key), whole);
  return results === 'old' ? old : results === 'fullcache' ? merged() : fresh;
}

function add(key: Key, by: number, options: Options): unknown {
  const { inscope, outscope, scope, index, defaults = 0, min = -Infinity, max = Infinity } = options;
  // The host's own macros keep numbers as text.
  const old = Number(get(key, { scope: inscope ?? scope, index, defaults }));
  return set(key, Math.min(Math.max(old + by, min), max), { ...options, scope: outscope ?? scope });
}

function remove(key: Key, member: Member, options: Options): unknown {
  const old = get(key, { scope: options.scope });
  if (member === undefined || member === null) return set(key, undefined, options);
  if (Array.isArray(old)) return set(key, old.toSpliced(Number(member), 1), options);
  if (typeof old === 'string') return set(key, old.replace(String(member), ''), options);
  return _.isObject(old) ? set(key, _.omit(old, [[String(member)]]), options) : undefined;
}

function insert(key: Key, value: unknown, place: Member, options: Options): unknown {
  const old = get(key, { scope: options.scope });
  if (Array.isArray(old)) return set(key, old.toSpliced(Number(place ?? old.length), 0, value), options);
  if (typeof old === 'string') {
    const cut = Number(place ?? old.length);
    return set(key, old.slice(0, cut) + String(value) + old.slice(cut), options);
  }
  return _.isObject(old) && place !== undefined ? set(key, { ...old, [place]: value }, options) : undefined;
}

/** Nothing if it is the message whose variables are the present ones. */
function otherMessage(filter: MessageFilter): { table: unknown } | undefined {
  const index = positionOf(filter);
  if (index === current.run.message && filter.swipe_id === undefined) return undefined;
  return { table: index === undefined ? undefined : earlierTable(index, filter.swipe_id ?? null) };
}

function joined(old: unknown, value: unknown): unknown {
  if (Array.isArray(value)) return Array.isArray(old) ? [...(old as unknown[]), ...(value as unknown[])] : value;
  if (!_.isPlainObject(old) || !_.isPlainObject(value)) return value;
  return _.mergeWith(_.cloneDeep(old), value, (_old, fresh) => (Array.isArray(fresh) ? fresh : undefined));
}

const pathOf = (key: Key): string[] => (key === null || key === undefined ? [] : _.toPath(key));

function at(table: unknown, key: Key): unknown {
  return key === null || key === undefined ? table : _.get(table, key);
}

function parsed(value: unknown): object {
  return Object(typeof value === 'string' ? JSON.parse(value || '{}') : _.clone(value)) as object;
}
