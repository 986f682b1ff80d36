// Reads and writes Ember's own files for the runtime, and says when somebody else may have written them.

import type { Effect, Setup } from './generated/protocol';
import { dropMovedSetting } from './host/data/settings';
import { ANSWERS_FILE, FILES_AT_START, readUserFile, writeUserFile } from './host/data/user-files';
import { onReturn } from './host/page/returning';
import { journalChats, journalOf } from './io/journal';
import { send } from './runtime';

const otherTabs = new BroadcastChannel('ember.files');
/** As they were last seen, so that a runtime starts, and starts over, without a wait. */
const texts: Setup['files'] = {};

/** The runtime asks again for one that could not be read. */
export async function readFilesAtStart(): Promise<void> {
  await Promise.allSettled(FILES_AT_START.map(read));
}

export function storedFiles(): Pick<Setup, 'files' | 'fileJournal' | 'journalChats'> {
  const isFile = (scope: string): boolean => scope.startsWith('ember-');
  const scopes = journalChats();
  return {
    files: texts,
    fileJournal: Object.fromEntries(scopes.filter(isFile).map((name) => [name, journalOf(name)])),
    journalChats: scopes,
  };
}

export async function workOnFile({ name, work }: Extract<Effect, { kind: 'file' }>): Promise<string | null> {
  if (work.kind === 'read') return read(name);
  await writeUserFile(name, work.text);
  note(name, work.text);
  otherTabs.postMessage(name);
  return null;
}

export function watchOwnFiles(): void {
  otherTabs.onmessage = ({ data: name }: MessageEvent<string>) => send({ kind: 'filesChanged', name });
  // Other devices cannot say when they have revoked something.
  onReturn(() => send({ kind: 'filesChanged', name: null }));
}

async function read(name: string): Promise<string | null> {
  const text = (await readUserFile(name)) ?? null;
  note(name, text);
  return text;
}

function note(name: string, text: string | null): void {
  if (FILES_AT_START.includes(name)) texts[name] = text;
  if (name === ANSWERS_FILE && text !== null) dropMovedSetting('grants', undefined);
}
