// Globals that one part of a card shares with the others. They are values on `parent`, with an event.

import { emit } from './listeners';
import { emitToCard } from './events';
import { firstValues } from './mvu';
import { hasShared, onShared, readShared, writeShared } from './shared-values';

export const globals = { initializeGlobal, waitGlobalInitialized };

function initializeGlobal(name: string, value: unknown): void {
  const announcement = `global_${name}_initialized`;
  Reflect.set(window, name, value);
  writeShared(name, value);
  emit(announcement);
  // The value leaves first.
  queueMicrotask(() => void emitToCard(announcement, []));
}

async function waitGlobalInitialized(name: string): Promise<unknown> {
  if (name === 'Mvu') await firstValues();
  else {
    if (!hasShared(name)) await new Promise<void>((resolve) => onShared((each) => each === name && resolve()));
    Reflect.set(window, name, readShared(name));
  }
  return Reflect.get(window, name) as unknown;
}
