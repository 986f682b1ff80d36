// Gets library files, has Rust check them, and keeps them for the frames.

import { verifyLibraryFile } from '../generated/ember_wasm';
import type { Effect, FileOutcome, LibraryUse } from '../generated/protocol';
import { transact } from './database';

type Wanted = Extract<Effect, { kind: 'loadFile' }>;

const DOWNLOAD_PATIENCE_MS = 60_000;

const contents = new Map<string, string>();

export function filesFor(libraries: LibraryUse[]): Record<string, string> {
  return Object.fromEntries(libraries.map(({ file }) => [file, contents.get(file) ?? '']));
}

export async function loadFile({ file, binary, pinned, download }: Wanted): Promise<FileOutcome> {
  try {
    const blob = download === null ? ((await installed(file)) ?? (await cached(file))) : await downloaded(download);
    if (!blob) return { kind: 'missing' };
    if (pinned && !verifyLibraryFile(file, new Uint8Array(await blob.arrayBuffer()))) return { kind: 'altered' };
    contents.set(file, binary ? await base64(blob) : await blob.text());
    // A cache that is full costs another download later, and nothing now.
    if (download !== null) await transact('libraries', 'readwrite', (store) => store.put(blob, file)).catch(() => undefined);
    return { kind: 'ready' };
  } catch (error) {
    return { kind: 'failed', message: `${download ?? file}: ${(error as Error).message}` };
  }
}

async function installed(file: string): Promise<Blob | undefined> {
  const response = await fetch(new URL(file, new URL('../libraries/', import.meta.url)));
  return response.ok ? response.blob() : undefined;
}

function cached(file: string): Promise<Blob | undefined> {
  return transact('libraries', 'readonly', (store) => store.get(file) as IDBRequest<Blob | undefined>).catch(() => undefined);
}

async function downloaded(url: string): Promise<Blob> {
  const signal = AbortSignal.timeout(DOWNLOAD_PATIENCE_MS);
  const response = await fetch(url, { credentials: 'omit', referrerPolicy: 'no-referrer', signal });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.blob();
}

function base64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^.*,/, ''));
    reader.onerror = () => reject(reader.error ?? new Error('the file is unreadable'));
    reader.readAsDataURL(blob);
  });
}
