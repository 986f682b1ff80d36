// Keeps the user's file of answers and the runtime in step, in every tab.

import { dropMovedSetting } from './host/data/settings';
import { ANSWERS_FILE, readUserFile, writeUserFile } from './host/data/user-files';
import { t, toast } from './host/api/widgets';
import { withEngine } from './runtime';

const otherTabs = new BroadcastChannel('ember.answers');
let latest = Promise.resolve();

/** `quietly` is for a look that nothing of the user's waits for. A failure is made up for by the next. */
export function syncAnswers(quietly = false): Promise<void> {
  const warn = (error: unknown): void => {
    console.warn('Ember could not reach its file of answers.', error);
    if (!quietly)
      toast(
        'error',
        t`Your answer could not be saved, so it holds only in this tab. Ember tries again when the connection is back.`,
        { timeOut: 15_000 },
      );
  };
  return (latest = latest.then(sync).catch(warn));
}

/** Other devices cannot say when they have revoked something. */
export function watchAnswers(): void {
  const look = (): void => void syncAnswers(true);
  otherTabs.onmessage = look;
  addEventListener('online', look);
  document.addEventListener('visibilitychange', () => document.hidden || look());
}

async function sync(): Promise<void> {
  const stored = await readUserFile(ANSWERS_FILE);
  const merged = withEngine((engine) => engine.mergeAnswers(stored));
  if (merged !== undefined) {
    await writeUserFile(ANSWERS_FILE, merged);
    withEngine((engine) => engine.answersStored(merged));
    otherTabs.postMessage(null);
  }
  dropMovedSetting('grants', undefined);
}
