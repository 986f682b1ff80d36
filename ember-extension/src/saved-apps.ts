// Reads and changes the user's library, which is a file of its own on the server.

import { Engine } from './generated/ember_wasm';
import type { Addition } from './generated/protocol';
import { dropMovedSetting } from './host/data/settings';
import { LIBRARY_FILE, readUserFile, writeUserFile } from './host/data/user-files';
import { attempt, withEngine } from './runtime';

let latest: Promise<unknown> = Promise.resolve();

/** Gives the runtime the file as it is now. */
export function loadSavedApps(): Promise<void> {
  return changeFile(() => null);
}

/** Moves the apps that earlier versions kept in the settings. Until that succeeds they stay there. */
export function moveEarlierSavedApps(): void {
  if (!withEngine((engine) => engine.hasEarlierSavedApps())) return;
  loadSavedApps().then(
    () => dropMovedSetting('library', []),
    (error: unknown) => console.warn('Ember could not move its library to a file.', error),
  );
}

/** Resolves once the package is in the library on the server. */
export async function addSavedApp(file: Blob): Promise<Addition> {
  const text = file.size > Engine.maxPackageBytes() ? '' : await file.text();
  let addition!: Addition;
  await changeFile(() => (addition = attempt((engine) => engine.addSavedApp(text, file.size, Date.now()))).file);
  return addition;
}

export function removeSavedApp(key: string): Promise<void> {
  return changeFile(() => withEngine((engine) => engine.removeSavedApp(key)));
}

export function renameSavedApp(key: string, name: string): Promise<void> {
  return changeFile(() => attempt((engine) => engine.renameSavedApp(key, name)));
}

export function restoreSavedApp(key: string): Promise<void> {
  return changeFile(() => attempt((engine) => engine.restoreSavedApp(key)));
}

/** A message that has just been sent, with the library's fences exact again, if that differs. */
export async function asPackaged(sent: string): Promise<string | undefined> {
  if (!Engine.mayHoldFence(sent)) return undefined;
  await loadSavedApps();
  return withEngine((engine) => engine.asPackaged(sent));
}

/** One change at a time. `change` gives the file's new text, if there is one. */
function changeFile(change: () => string | null): Promise<void> {
  const done = latest.then(async () => {
    await take(await readUserFile(LIBRARY_FILE));
    const changed = change();
    if (changed !== null) await store(changed);
  });
  latest = done.catch(() => undefined);
  return done;
}

async function take(text: string | undefined): Promise<void> {
  const completed = attempt((engine) => engine.loadSavedApps(text));
  if (completed !== null) await store(completed);
}

async function store(text: string): Promise<void> {
  await writeUserFile(LIBRARY_FILE, text);
  await take(text);
}
