// Gets library files, has Rust check them, and keeps them for the frames.

import { verifyLibraryFile } from '../generated/ember_wasm';
import type { FileOutcome, LibraryUse } from '../generated/protocol';
import type { TaskHandlers } from '../runtime';
import { base64 } from './base64';
import { transact } from './database';

const DOWNLOAD_PATIENCE_MS = 60_000;

const contents = new Map<string, string>();

export function filesFor(libraries: LibraryUse[]): Record<string, string> {
  return Object.fromEntries(libraries.map(({ file }) => [file, contents.get(file) ?? '']));
}

export const vendorFileTasks: TaskHandlers<'loadFile'> = {
  async loadFile({ file, binary, pinned, download }): Promise<FileOutcome> {
    try {
      const blob = download === null ? ((await installed(file)) ?? (await cached(file))) : await downloaded(download);
      if (!blob) return 'missing';
      if (pinned && !verifyLibraryFile(file, new Uint8Array(await blob.arrayBuffer()))) return 'altered';
      contents.set(file, binary ? await base64(blob) : await blob.text());
      // A cache that is full costs another download later, and nothing now.
      if (download !== null)
        await transact('libraries', 'readwrite', (store) => store.put(blob, file)).catch(() => undefined);
      return 'ready';
    } catch (cause) {
      throw new Error(`${download ?? file}: ${(cause as Error).message}`, { cause });
    }
  },
};

async function installed(file: string): Promise<Blob | undefined> {
  const response = await fetch(new URL(file, new URL('../libraries/', import.meta.url)));
  return response.ok ? response.blob() : undefined;
}

function cached(file: string): Promise<Blob | undefined> {
  return transact('libraries', 'readonly', (store) => store.get(file) as IDBRequest<Blob | undefined>).catch(
    () => undefined,
  );
}

async function downloaded(url: string): Promise<Blob> {
  const signal = AbortSignal.timeout(DOWNLOAD_PATIENCE_MS);
  const response = await fetch(url, { credentials: 'omit', referrerPolicy: 'no-referrer', signal });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.blob();
}
