// A history of the frame's own.
//
// The real one refuses addresses in a frame without an origin, and it is shared with the page:
// each tab that an app switched to would cost the reader one more press of Back.

const replaceState = history.replaceState.bind(history);

let entries = [{ state: null as unknown, hash: '' }];
let index = 0;

function record(state: unknown, hash: string, replace: boolean): void {
  if (!replace) entries = entries.slice(0, ++index);
  entries[index] = { state, hash };
}

function setState(state: unknown, hash: string): void {
  try {
    replaceState(state, '', `about:srcdoc${hash}`);
  } catch {
    replaceState(state, '');
  }
}

/** Follows a `#fragment` link. Unlike a change of state, this sets `:target` and fires `hashchange`. */
export function goToFragment(hash: string): void {
  if (hash !== location.hash) record(null, hash, false);
  location.replace(`about:srcdoc${hash}`);
}

export function installHistory(): void {
  const change = (replace: boolean) => (state: unknown, _title: string, url?: string | URL | null) => {
    const hash = url === undefined || url === null ? location.hash : (/#.*/s.exec(String(url))?.[0] ?? '');
    setState(state, hash);
    record(history.state, hash, replace);
  };
  const go = (steps = 0): void => {
    setTimeout(() => {
      const entry = entries[index + steps];
      if (!entry || steps === 0) return;
      index += steps;
      const oldURL = location.href;
      setState(entry.state, entry.hash);
      dispatchEvent(new PopStateEvent('popstate', { state: entry.state }));
      if (location.href !== oldURL) dispatchEvent(new HashChangeEvent('hashchange', { oldURL, newURL: location.href }));
    });
  };
  Object.assign(History.prototype, {
    pushState: change(false),
    replaceState: change(true),
    go,
    back: () => go(-1),
    forward: () => go(1),
  });
  Object.defineProperty(History.prototype, 'length', { get: () => entries.length });
}
