// The record of running apps, in `localStorage` because only that is written before a freeze.
//
// Each page keeps a record of its own. One that another page finds may belong to a window that
// is alive and well, so the finder marks it, and a living owner hears of that and writes it anew.
// A record that stays marked is that of a frozen or killed page. Web Locks could not tell a frozen
// page from a healthy one, and plain HTTP has none.

import type { Effect } from '../generated/protocol';

const PREFIX = 'ember.running.v2.';
const FORMAT_1_KEY = 'ember.suspects.v1';
const UNGUARDED_KEY = 'ember.unguarded.v1';
const MAX_RECORDS = 50;
/** Counted in turns, so that time in which this page was itself busy is not held against another. */
const ANSWER_TURNS = 30;
const TURN_MS = 100;

interface PageRecord {
  /** Digests of apps that are to blame if the page does not answer. */
  running: string[];
  /** Digests of apps that hang, whatever becomes of the page. */
  suspected: string[];
  unanswered: boolean;
}

/** Sorts by age. */
const ownKey = `${PREFIX}${Date.now()}.${crypto.getRandomValues(new Uint32Array(1)).join()}`;
/** Suspected on the word of other pages' records, where they stay until the user runs them. */
let inherited: string[] = [];
let own: { running: string[]; suspected: string[] } = { running: [], suspected: [] };
let inUse = !document.hidden;

/** Finds the apps that froze an earlier page. Takes no time unless another page has apps on record. */
export async function findFrozenApps(): Promise<void> {
  adoptFormat1();
  for (const key of otherKeys().slice(0, -MAX_RECORDS)) localStorage.removeItem(key);
  const asked = otherKeys().filter((key) => read(key).running.length > 0 && !read(key).unanswered);
  for (const key of asked) write(key, { ...read(key), unanswered: true });
  for (let turn = 0; turn < ANSWER_TURNS && asked.some((key) => read(key).unanswered); turn++) {
    await new Promise((resolve) => setTimeout(resolve, TURN_MS));
  }
  const blamed = otherKeys()
    .map(read)
    .flatMap(({ running, suspected, unanswered }) => (unanswered ? [...suspected, ...running] : suspected));
  inherited = [...new Set(blamed)];
}

export function suspectedApps(): string[] {
  return [...inherited, ...own.suspected];
}

export function recordRunningApps({ running, suspected }: Extract<Effect, { kind: 'recordRunningApps' }>): void {
  const released = without(inherited, suspected);
  inherited = without(inherited, released);
  for (const key of released.length > 0 ? otherKeys() : []) {
    const record = read(key);
    write(key, {
      ...record,
      running: without(record.running, released),
      suspected: without(record.suspected, released),
    });
  }
  own = { running, suspected: without(suspected, inherited) };
  writeOwn();
}

/** A page that hears these is not frozen. Phones end hidden tabs without a word. */
export function watchPageLife(): void {
  const setInUse = (value: boolean): void => {
    inUse = value;
    writeOwn();
  };
  addEventListener('pagehide', () => setInUse(false));
  addEventListener('pageshow', () => setInUse(!document.hidden));
  document.addEventListener('visibilitychange', () => setInUse(!document.hidden));
  addEventListener('storage', ({ key }) => key === ownKey && writeOwn());
  setInUse(!document.hidden);
}

/** Digests of the apps that the user chose to run without the loop guard in this browser, oldest first. */
export function unguardedApps(): string[] {
  return digestsIn(localStorage.getItem(UNGUARDED_KEY));
}

export function recordUnguardedApps(digests: string[]): void {
  store(UNGUARDED_KEY, digests.join(' '));
}

function writeOwn(): void {
  write(ownKey, { running: inUse ? own.running : [], suspected: own.suspected, unanswered: false });
}

function adoptFormat1(): void {
  const suspected = digestsIn(localStorage.getItem(FORMAT_1_KEY));
  localStorage.removeItem(FORMAT_1_KEY);
  write(`${ownKey}.format-1`, { running: [], suspected, unanswered: false });
}

function otherKeys(): string[] {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX) && key !== ownKey)
    .sort();
}

/** A record is three lines: the running apps, the suspected, and the mark. */
function read(key: string): PageRecord {
  const [running, suspected, mark] = localStorage.getItem(key)?.split('\n') ?? [];
  return { running: digestsIn(running), suspected: digestsIn(suspected), unanswered: Boolean(mark) };
}

function write(key: string, { running, suspected, unanswered }: PageRecord): void {
  const isEmpty = running.length + suspected.length === 0;
  store(key, isEmpty ? '' : [running.join(' '), suspected.join(' '), unanswered ? '?' : ''].join('\n'));
}

/** Other extensions share the quota, and a full store must not keep apps from running. */
function store(key: string, text: string): void {
  try {
    if (text) localStorage.setItem(key, text);
    else localStorage.removeItem(key);
  } catch (error) {
    console.warn('Ember could not update its record of running apps.', error);
  }
}

function digestsIn(line: string | null | undefined): string[] {
  return line?.split(' ').filter(Boolean) ?? [];
}

function without(digests: string[], unwanted: string[]): string[] {
  return digests.filter((digest) => !unwanted.includes(digest));
}
