// Remote pictures and sounds as blob addresses, each fetched once.
// One that the frame may load by itself keeps its own address.

import { withoutFragment } from './address';
import { fetchMedia, reportFailedMedia } from './fetch';

/** Past this, the files that were asked for longest ago are let go. */
const KEPT_BYTES = 96_000_000;

interface Entry {
  loading: Promise<string | undefined>;
  address?: string;
  size: number;
}

const entries = new Map<string, Entry>();
let keptBytes = 0;

/** The blob address for `url`, or undefined if it cannot be had. The host logs why. */
export async function localCopy(url: string): Promise<string | undefined> {
  const key = withoutFragment(url);
  const entry = entries.get(key) ?? download(key);
  entries.delete(key);
  entries.set(key, entry);
  // A fragment picks a part of an SVG file or a time in a recording.
  const address = await entry.loading;
  return address && address + url.slice(key.length);
}

/** The blob address for `url` if it has already arrived. */
export function readyCopy(url: string): string | undefined {
  const key = withoutFragment(url);
  const address = entries.get(key)?.address;
  return address && address + url.slice(key.length);
}

/** Whether the browser has been given this remote address as it is. */
export const isDirect = (url: string): boolean => readyCopy(url) === url;

function download(url: string): Entry {
  const load = async (): Promise<string | undefined> => {
    const response = await fetchMedia(url).catch(() => undefined);
    if (response === 'direct') return (entry.address = url);
    // Browsers show the picture that comes with an error status.
    if (!response || !(response.ok || response.headers.get('content-type')?.startsWith('image/'))) {
      if (response) reportFailedMedia(url, response.status);
      entries.delete(url);
      return undefined;
    }
    const blob = await response.blob();
    makeRoom(blob.size);
    entry.size = blob.size;
    return (entry.address = URL.createObjectURL(blob));
  };
  const entry: Entry = { loading: load(), size: 0 };
  return entry;
}

function makeRoom(size: number): void {
  keptBytes += size;
  for (const [url, { address, size }] of entries) {
    if (keptBytes <= KEPT_BYTES) return;
    if (!address || address === url) continue;
    URL.revokeObjectURL(address);
    entries.delete(url);
    keptBytes -= size;
  }
}
