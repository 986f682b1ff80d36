// Gets library files, has Rust check them, and keeps them for the frames.

import { verifyLibraryFile } from '../generated/ember_wasm';
import type { FileOutcome, LibraryUse } from '../generated/protocol';
import { Failure, phrase } from '../phrase';
import { report, type TaskHandlers } from '../runtime';
import { base64 } from './base64';
import { transact } from './database';
import { exchange } from './fetch';

/** In the cache, beside the files. No file has this name. */
const MIRROR_KEY = 'mirror';

const contents = new Map<string, string>();
const downloads = new Map<string, AbortController>();
/** For each package, the first of the requests that are asking SillyTavern for its files. */
const firstRequests = new Map<string, Promise<Blob | undefined>>();

export function filesFor(libraries: LibraryUse[]): Record<string, string> {
  return Object.fromEntries(libraries.map(({ file }) => [file, contents.get(file) ?? '']));
}

export const vendorFileTasks: TaskHandlers<
  'loadFile' | 'fetchCombined' | 'keepFile' | 'abortFile' | 'recallMirror' | 'rememberMirror'
> = {
  async loadFile({ file, binary, hasChecksum, download }): Promise<FileOutcome> {
    if (download !== null) return keep(file, await downloaded(download), binary);
    const own = await installed(file);
    if (own) return take(file, own, binary, hasChecksum);
    // A damaged copy is downloaded again.
    const copy = await cached<Blob>(file);
    const outcome = copy && (await take(file, copy, binary, hasChecksum).catch(() => undefined));
    return outcome === 'ready' ? outcome : 'missing';
  },
  fetchCombined: async ({ url }) => (await (await downloaded(url))?.text()) ?? null,
  keepFile: ({ file, text }) => keep(file, new Blob([text]), false),
  abortFile: ({ url }) => downloads.get(url)?.abort(),
  recallMirror: async () => (await cached<string>(MIRROR_KEY)) ?? null,
  rememberMirror: ({ origin }) => cache(MIRROR_KEY, origin),
};

async function take(file: string, blob: Blob, binary: boolean, hasChecksum: boolean): Promise<FileOutcome> {
  if (hasChecksum && !verifyLibraryFile(file, new Uint8Array(await blob.arrayBuffer()))) return 'altered';
  contents.set(file, binary ? await base64(blob) : await blob.text());
  return 'ready';
}

async function keep(file: string, blob: Blob | undefined, binary: boolean): Promise<FileOutcome> {
  if (!blob) return 'missing';
  const outcome = await take(file, blob, binary, true);
  if (outcome === 'ready') await cache(file, blob);
  return outcome;
}

/** One request shows that a package is not installed, however many files it has. */
async function installed(file: string): Promise<Blob | undefined> {
  const folder = /^[^/].*?@[^/]+/.exec(file)?.[0] ?? file;
  const first = firstRequests.get(folder);
  if (first && !(await first)) return undefined;
  const address = new URL(file, new URL('../libraries/', import.meta.url));
  const request = fetch(address).then((response) => (response.ok ? response.blob() : undefined));
  if (first) return request;
  firstRequests.set(folder, request);
  return request.finally(() => firstRequests.delete(folder));
}

function cached<Value>(key: string): Promise<Value | undefined> {
  return transact('libraries', 'readonly', (store) => store.get(key) as IDBRequest<Value | undefined>).catch(
    () => undefined,
  );
}

/** A cache that is full costs another download later, and nothing now. */
async function cache(key: string, value: Blob | string): Promise<void> {
  await transact('libraries', 'readwrite', (store) => store.put(value, key)).catch(() => undefined);
}

/** Gives nothing for an error or a redirect, and throws if there is no answer. */
async function downloaded(url: string): Promise<Blob | undefined> {
  const controller = new AbortController();
  downloads.set(url, controller);
  try {
    // The browser would keep wrong bytes too, and give them again at the next try.
    const init: RequestInit = { signal: controller.signal, cache: 'no-store' };
    const end = await exchange(url, init, (bytes) => report({ kind: 'fileReceived', url, bytes }));
    if (end === 'unreachable') throw new Failure(phrase`${url} is unreachable`);
    return end !== 'redirected' && end.status === 200 ? new Blob([end.body]) : undefined;
  } finally {
    if (downloads.get(url) === controller) downloads.delete(url);
  }
}
