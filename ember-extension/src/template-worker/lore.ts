// The lorebooks that this worker's templates may read: `getwi` and `activewi`.

import type { BookEntry, EntryAddress, TemplateRun } from '../generated/protocol';
import { current } from './current';

type Title = string | number | RegExp;

export interface Found extends BookEntry {
  book: string;
}

const books = new Map<string, Found[]>();
const byAddress = new Map<string, Found>();
/** The code of each template, by its number. One that does not compile has none. */
export const codes = new Map<number, string>();

export function takeLore(run: TemplateRun): void {
  for (const [number, code] of run.codes) codes.set(number, code);
  if (!run.books) return;
  books.clear();
  byAddress.clear();
  for (const { name, entries } of run.books) {
    const found = entries.map((entry) => ({ ...entry, book: name }));
    books.set(name, found);
    for (const entry of found) byAddress.set(`${entry.uid}/${name}`, entry);
  }
}

export const entryAt = (address: EntryAddress | null): Found | undefined =>
  address ? byAddress.get(`${address.uid}/${address.book}`) : undefined;

/** An entry as `world_info` shows it. */
export function described({ book, uid, title, enabled }: Found): object {
  return { world: book, uid, comment: title, disable: !enabled };
}

/** Reads `([book,] title, ...rest)`, and gives the entry and the rest. `home` is the caller's book. */
export function findEntry(given: unknown[], home: string | undefined): [Found | undefined, unknown] {
  const [book, title, rest] = isTitle(given[1]) ? given : [null, ...given];
  if (!isTitle(title)) return [undefined, rest];
  if (typeof book === 'string' && book) {
    if (!books.has(book)) current.wants.books.push(book);
    return [pick(books.get(book) ?? [], title), rest];
  }
  const names = new Set([home ?? '', ...books.keys()]);
  const entries = [...names].flatMap((name) => books.get(name) ?? []);
  return [pick(entries, title), rest];
}

const isTitle = (value: unknown): value is Title =>
  typeof value === 'string' || typeof value === 'number' || value instanceof RegExp;

function pick(entries: Found[], wanted: Title): Found | undefined {
  if (typeof wanted === 'number') return entries.find(({ uid }) => uid === wanted);
  if (typeof wanted !== 'string') return entries.find(({ title }) => title.search(wanted) >= 0);
  if (wanted.trim() === '') return undefined;
  const plain = (text: string): string => text.trim().toLowerCase();
  return (
    entries.find(({ title }) => title === wanted) ??
    entries.find(({ title }) => plain(title) === plain(wanted)) ??
    entries.find(({ uid }) => String(uid) === wanted) ??
    entries.find(({ title }) => title.includes(wanted)) ??
    // Titles often start with a tag in square brackets, which as a pattern matches almost anything.
    (/^\[[^\]]*\]/.test(wanted) ? undefined : byPattern(entries, wanted))
  );
}

function byPattern(entries: Found[], pattern: string): Found | undefined {
  try {
    return pick(entries, new RegExp(pattern));
  } catch {
    return undefined;
  }
}
