// Installs the service worker that serves wrappers, and knows whether frames are to use it.

import version from 'ember:worker-version';

const PATIENCE_MS = 30_000;

// A new query makes the browser install the worker of a new build before any frame asks the old one.
const SCRIPT = new URL(`worker.js?${version}`, import.meta.url).href;
const SCOPE = new URL('frames/', import.meta.url).href;

let serving = false;
let starting: Promise<boolean> | undefined;

export const isServing = (): boolean => serving;

export function servedAddress(dialogs: boolean, mediaSources: string[]): string {
  const address = new URL('wrapper', SCOPE);
  if (dialogs) address.searchParams.set('dialogs', '');
  for (const source of mediaSources) address.searchParams.append('media', source);
  return address.href;
}

/** Says whether the worker is ready. It never is over plain HTTP, or where workers are turned off. */
export async function startServing(): Promise<boolean> {
  starting ??= new Promise<boolean>((resolve) => {
    setTimeout(resolve, PATIENCE_MS, false);
    install().then(resolve, () => resolve(false));
  }).finally(() => (starting = undefined));
  return (serving = await starting);
}

export function stopServing(): void {
  if (serving)
    console.warn('Ember: this browser does not serve isolated frames from a worker, so apps use plain ones.');
  serving = false;
}

async function install(): Promise<boolean> {
  const { serviceWorker } = navigator;
  // Unlike registering, looking does not queue behind a check for updates.
  const known = await serviceWorker.getRegistration(SCOPE);
  if (known?.active?.scriptURL === SCRIPT) return true;
  const { installing, waiting, active } = await serviceWorker.register(SCRIPT, { scope: SCOPE });
  const worker = installing ?? waiting ?? active;
  while (worker && worker.state !== 'activated' && worker.state !== 'redundant') {
    await new Promise((resolve) => worker.addEventListener('statechange', resolve, { once: true }));
  }
  return worker?.state === 'activated';
}
