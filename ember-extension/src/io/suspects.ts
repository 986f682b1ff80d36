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
const MAX_UNGUARDED = 200;
/** Counted in turns, so that time in which this page was itself busy is not held against another. */
const ANSWER_TURNS = 30;
const TURN_MS = 100;

interface PageRecord {
  /** Digests of apps that are to blame if the page does not answer. */
  suspects: string[];
  /** Digests of apps that hang, whatever becomes of the page. */
  held: string[];
  unanswered: boolean;
}

/** Sorts by age. */
const ownKey = `${PREFIX}${Date.now()}.${crypto.getRandomValues(new Uint32Array(1)).join()}`;
/** Held on the word of other pages' records, where they stay until the user runs them. */
let inherited: string[] = [];
let own: { suspects: string[]; held: string[] } = { suspects: [], held: [] };
let inUse = !document.hidden;

/** Finds the apps that froze an earlier page. Takes no time unless another page has apps on record. */
export async function findFrozenApps(): Promise<void> {
  adoptFormat1();
  for (const key of otherKeys().slice(0, -MAX_RECORDS)) localStorage.removeItem(key);
  const asked = otherKeys().filter((key) => read(key).suspects.length > 0 && !read(key).unanswered);
  for (const key of asked) write(key, { ...read(key), unanswered: true });
  for (let turn = 0; turn < ANSWER_TURNS && asked.some((key) => read(key).unanswered); turn++) {
    await new Promise((resolve) => setTimeout(resolve, TURN_MS));
  }
  const blamed = otherKeys().map(read).flatMap(({ suspects, held, unanswered }) => (unanswered ? [...held, ...suspects] : held));
  inherited = [...new Set(blamed)];
  // An app that froze a page gets its loop guard back.
  if (inherited.length > 0) storeUnguarded(without(unguardedApps(), inherited));
}

export function heldApps(): string[] {
  return [...inherited, ...own.held];
}

export function recordSuspects({ suspects, held }: Extract<Effect, { kind: 'watch' }>): void {
  const released = without(inherited, held);
  inherited = without(inherited, released);
  for (const key of released.length > 0 ? otherKeys() : []) {
    const record = read(key);
    write(key, { ...record, suspects: without(record.suspects, released), held: without(record.held, released) });
  }
  own = { suspects, held: without(held, inherited) };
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

export function rememberUnguarded(digest: string): void {
  storeUnguarded([...without(unguardedApps(), [digest]), digest].slice(-MAX_UNGUARDED));
}

function storeUnguarded(digests: string[]): void {
  store(UNGUARDED_KEY, digests.join(' '));
}

function writeOwn(): void {
  write(ownKey, { suspects: inUse ? own.suspects : [], held: own.held, unanswered: false });
}

function adoptFormat1(): void {
  const held = digestsIn(localStorage.getItem(FORMAT_1_KEY));
  localStorage.removeItem(FORMAT_1_KEY);
  write(`${ownKey}.format-1`, { suspects: [], held, unanswered: false });
}

function otherKeys(): string[] {
  return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX) && key !== ownKey).sort();
}

/** A record is three lines: the suspects, the held, and the mark. */
function read(key: string): PageRecord {
  const [suspects, held, mark] = localStorage.getItem(key)?.split('\n') ?? [];
  return { suspects: digestsIn(suspects), held: digestsIn(held), unanswered: Boolean(mark) };
}

function write(key: string, { suspects, held, unanswered }: PageRecord): void {
  const isEmpty = suspects.length + held.length === 0;
  store(key, isEmpty ? '' : [suspects.join(' '), held.join(' '), unanswered ? '?' : ''].join('\n'));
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
