// Sees the host's requests to its own server, for the saves that it does not announce.

/** `request` makes the request as it was meant. */
type Watcher = (body: unknown, request: () => Promise<Response>) => Promise<Response>;

const watchers = new Map<unknown, Watcher>();
const ownSignals = new WeakSet<object>();

export function watchRequests(paths: string[], watcher: Watcher): void {
  if (watchers.size === 0) {
    const fetch = window.fetch.bind(window);
    window.fetch = (address, options) => {
      const request = (): Promise<Response> => fetch(address, options);
      const watcher = options?.signal && ownSignals.has(options.signal) ? undefined : watchers.get(address);
      return watcher ? watcher(options?.body, request) : request();
    };
  }
  for (const path of paths) watchers.set(path, watcher);
}

/** For a request of Ember's own to a path that is watched. Another extension may copy the options on the way. */
export function fetchUnwatched(path: string, options: RequestInit & { signal: AbortSignal }): Promise<Response> {
  ownSignals.add(options.signal);
  return fetch(path, options);
}
