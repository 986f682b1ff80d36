// The extension's entry: starts the parts in order, and says why if that fails.

import { perform } from './effects';
import { checkIsolation } from './frames/isolation';
import { closeAllFrames, watchFrames } from './frames/live';
import { watchSentMessages } from './host/composer';
import { hookFormatter } from './host/formatter';
import { watchStory } from './host/helper-story';
import { watchGenerations } from './host/prompts';
import { earlierSettings, storedSettings } from './host/settings';
import { loadJournal } from './io/journal';
import { findFrozenApps, heldApps, watchPageLife } from './io/suspects';
import { startOver, watchChat } from './page/watch';
import { loadRuntime, send, startRuntime } from './runtime';
import { setPhase } from './status';
import { addDrawer } from './ui/drawer';

let started: Promise<void> | undefined;

/** SillyTavern awaits this before it draws a chat. */
export function activate(): Promise<void> {
  return (started ??= start().catch(fail));
}

async function start(): Promise<void> {
  setPhase('starting');
  addDrawer();
  const isolation = checkIsolation();
  // Awaited below, and not at all if loading fails first.
  isolation.catch(() => undefined);
  await Promise.all([loadRuntime(), loadJournal(), findFrozenApps()]);

  startRuntime({
    stored: () => ({ settings: storedSettings(), earlierSettings: earlierSettings(), suspects: heldApps() }),
    perform,
    recovered() {
      closeAllFrames();
      startOver();
      void isolation.then(confirm, fail);
    },
    failed: fail,
  });
  hookFormatter();
  watchGenerations();
  watchStory();
  watchSentMessages();
  watchPageLife();
  watchFrames();
  watchChat();
  // The host need not wait for this: apps do.
  void isolation.then(confirm, fail);
}

function confirm(): void {
  send({ kind: 'isolationConfirmed' });
  setPhase('ready');
}

function fail(error: unknown): void {
  console.error('Ember could not start.', error);
  setPhase('failed', error instanceof Error ? error.message : String(error));
  closeAllFrames();
  startOver();
}
