// The extension's entry. The other files use SillyTavern's modules as they load, so those come first.

import { loadHostModules } from './host/api/modules';
import { status } from './status';

let loaded: Promise<string[]> | undefined;

/** SillyTavern awaits this before it draws a chat. */
export async function activate(): Promise<void> {
  status.missing = await (loaded ??= loadHostModules());
  await (await import('./index')).activate();
}
