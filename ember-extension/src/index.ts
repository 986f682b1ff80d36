// Starts the parts in order, and says why if that fails.

import { perform } from './effects';
import { checkIsolation } from './frames/isolation';
import { closeAllFrames, watchFrames } from './frames/live';
import { endTemplateFrame } from './frames/templates';
import { watchChatSaves } from './host/chat/chat-saves';
import { watchChatValues } from './host/chat/chat-values';
import { rewriteSentMessages } from './host/page/composer';
import { hookFormatter } from './host/page/formatter';
import { openAllGates, watchGate } from './host/prompt/gate';
import { clearPrompts, watchGenerations } from './host/prompt/prompts';
import { earlierSettings, storedSettings } from './host/data/settings';
import { watchStory } from './host/chat/story';
import { watchKeptVariables } from './host/data/kept-variables';
import { keepOutOfCleanUp, userHandle } from './host/data/user-files';
import { translated } from './host/api/widgets';
import { loadJournal } from './io/journal';
import { findFrozenApps, suspectedApps, unguardedApps, watchPageLife } from './io/running-apps';
import { readFilesAtStart, storedFiles, watchOwnFiles } from './own-files';
import { startOver, watchChat } from './page/watch';
import { causeOf } from './phrase';
import { loadRuntime, send, startRuntime } from './runtime';
import { asPackaged, moveEarlierSavedApps } from './saved-apps';
import { setPhase } from './status';
import { setBlockActions } from './ui/block-element';
import { onTakeOver } from './ui/card-area';
import { addDrawer } from './ui/drawer';
import { openInspector, repairAt } from './ui/inspector';
import { warnOfPlayInExports } from './ui/settings/lorebooks';
import { takeOverFromHelper } from './ui/settings/tavern-helper';
import { addTrackerMenuItem } from './ui/tracker';

let started: Promise<void> | undefined;

export function activate(): Promise<void> {
  return (started ??= start().catch(fail));
}

async function start(): Promise<void> {
  setPhase('starting');
  addDrawer();
  setBlockActions({ inspect: openInspector, repair: repairAt });
  onTakeOver(takeOverFromHelper);
  const isolation = checkIsolation();
  // Awaited below, and not at all if loading fails first.
  isolation.catch(() => undefined);
  await Promise.all([loadRuntime(), loadJournal(userHandle), readFilesAtStart(), findFrozenApps()]);

  startRuntime({
    stored: () => ({
      ...storedFiles(),
      settings: storedSettings(),
      earlierSettings: earlierSettings(),
      suspectedApps: suspectedApps(),
      unguardedApps: unguardedApps(),
    }),
    perform,
    recovered() {
      closeAllFrames();
      clearPrompts();
      endTemplateFrame();
      openAllGates();
      startOver();
      void isolation.then(confirm, fail);
    },
    failed: fail,
  });
  // What follows from the files, such as the journal's old keys being renewed, comes before any chat.
  send({ kind: 'timer' });
  hookFormatter();
  watchOwnFiles();
  keepOutOfCleanUp();
  watchKeptVariables();
  watchChatSaves();
  // Before apps hear of the same events, so that they find the new variables.
  watchStory();
  watchGenerations();
  watchGate();
  watchChatValues();
  rewriteSentMessages(asPackaged);
  warnOfPlayInExports();
  addTrackerMenuItem();
  watchPageLife();
  watchFrames();
  watchChat();
  moveEarlierSavedApps();
  // The host need not wait for this: apps do.
  void isolation.then(confirm, fail);
}

function confirm(): void {
  send({ kind: 'isolationConfirmed' });
  setPhase('ready');
}

function fail(error: unknown): void {
  console.error('Ember could not start.', error);
  setPhase('failed', translated(causeOf(error)));
  closeAllFrames();
  clearPrompts();
  endTemplateFrame();
  openAllGates();
  startOver();
}
