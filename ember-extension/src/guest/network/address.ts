// Tells addresses that need the broker from those that the frame can read by itself.
// Whether a remote address is allowed is for the broker to say.

/** The absolute form of an HTTP(S) address, or undefined for any other. */
export function remote(address: string | null, base?: string): string | undefined {
  // A frame has no scheme of its own for `//host/path` to take.
  const written = (address ?? '').trim().replace(/^\/\//, base ? '//' : 'https://');
  if (!base && !/^https?:/i.test(written)) return undefined;
  try {
    const url = new URL(written, base);
    return /^https?:$/.test(url.protocol) ? url.href : undefined;
  } catch {
    return undefined;
  }
}

/** What the broker takes for SillyTavern's server. */
const HOST = 'https://sillytavern.invalid/';
/** In a frame, `location.origin` is "null". */
const MEDIA_PATH =
  /^(?:null(?=\/)|\s*)((?:\.*[/\\])*(?:(?:backgrounds|characters|user|assets|img|sounds)[/\\]|thumbnail\?).*)/is;

/** The absolute form of a path that may lead into SillyTavern's media folders. */
export function onHost(address: string): string | undefined {
  const path = MEDIA_PATH.exec(address)?.[1];
  return path === undefined ? undefined : remote(path, HOST);
}

export const withoutFragment = (address: string): string => address.replace(/#.*/s, '');

const blobs = new Map<string, Blob>();

/** Remembers what each blob address stands for, so that reading one needs no request. */
export function trackBlobs(): void {
  const { createObjectURL, revokeObjectURL } = URL;
  URL.createObjectURL = (object) => {
    const address = createObjectURL(object);
    if (object instanceof Blob) blobs.set(address, object);
    return address;
  };
  URL.revokeObjectURL = (address) => {
    blobs.delete(address);
    revokeObjectURL(address);
  };
}

const nativeFetch = fetch.bind(window);

/** Reads a `blob:` or `data:` address. Gives undefined for any other. */
export function readLocal(address: string): Promise<Response> | undefined {
  const blob = blobs.get(withoutFragment(address));
  if (blob) return Promise.resolve(new Response(blob, { headers: { 'content-length': String(blob.size) } }));
  return /^\s*(data|blob):/i.test(address) ? nativeFetch(address) : undefined;
}
