// Makes the host wait for the runtime's gate, wherever a prompt is in the making.

import type { Checkpoint, Passage, Prompt, PromptEdge, PromptMaker } from '../../generated/protocol';
import { refresh } from '../../page/watch';
import { report, type TaskHandlers } from '../../runtime';
import { status } from '../../status';
import { currentAvatar, emitHostEvent, onHostEvent, onHostEventFirst } from '../api/context';
import { host } from '../api/modules';
import { stopIfBehind } from '../chat/chat-saves';
import { reportChatValues } from '../chat/chat-values';
import { storySettled } from '../chat/story';
import { fillInPrompt } from './prompt-texts';
import { setPromptsAgain } from './prompts';
import { forgetOutputs, LoreScan, useFields, watchMacroInput, type ScanRound } from './template-outputs';
import {
  cardReading,
  forgetSources,
  loreReading,
  openingReading,
  type LoreLists,
  type Reading,
} from './template-sources';

/** A prompt in the making. */
interface Making {
  prompt: Prompt;
  scan?: LoreScan;
  edges: PromptEdge[];
}

const NOTHING: Passage = { outputs: [], dropped: [], activated: [], exempt: [], edges: [], texts: [] };

const waiting = new Map<number, { open(passage: Passage): void; reading: Reading | undefined }>();
/** The host's prompts that have yet to reach their lore, by their kind. One can be made within another. */
const preparing = new Map<string, Making>();
/** Those that have reached it. The last is the one that the host is working on. */
let assembling: Making[] = [];
const sidePrompts = new WeakMap<object, Making>();
let lastNumber = 0;
let chatsOpened = 0;
let isChatOpening = false;
/** Stands for dry runs, and for the prompts of other extensions. */
const onlooker = newPrompt('normal', 'onlooker');

export const gateTasks: TaskHandlers<'awaitStory' | 'refreshApps' | 'openGate' | 'readTemplateSources'> = {
  awaitStory: () => storySettled(),
  refreshApps: () => reportChatValues(),
  openGate: ({ pass, passage }) => waiting.get(pass)?.open(passage),
  readTemplateSources: ({ pass, known }) => waiting.get(pass)?.reading?.read(known),
};

export function watchGate(): void {
  watchMacroInput();
  onHostEventFirst('CHAT_CHANGED', () => {
    isChatOpening = true;
    chatsOpened++;
    preparing.clear();
    forgetSources();
    forgetOutputs();
    abandonHostPrompts(true);
  });
  onHostEvent('CHAT_CHANGED', () => (isChatOpening = false));
  onHostEvent('GENERATION_STARTED', (type: string | undefined, _: unknown, dryRun: boolean) =>
    dryRun ? undefined : pass(newPrompt(type, 'host'), { kind: 'started' }),
  );
  onHostEvent('GENERATION_AFTER_COMMANDS', afterCommands);
  onHostEvent('MESSAGE_SENT', (index: number) => {
    const [making, at] = [preparing.get('normal'), { kind: 'messageSent', index: Number(index) } as const];
    return making ? passWithCard(making, at) : pass(newPrompt('normal', 'host'), at);
  });
  // The manifest names it. No event comes between the player's message and the scan of the lorebooks.
  Object.assign(globalThis, {
    async emberInterceptGeneration(
      _chat: unknown,
      _size: unknown,
      abort: (immediately: boolean) => void,
      type = 'normal',
    ) {
      const making = preparing.get(type) ?? newPrompt(type, 'host');
      preparing.delete(type);
      if (!stopIfBehind(type, abort)) await assemble(making);
    },
  });
  // First, so that nothing that another extension has printed is taken for a template.
  onHostEventFirst('WORLDINFO_ENTRIES_LOADED', loreLoaded);
  onHostEvent('WORLDINFO_SCAN_DONE', scanned);
  onHostEvent('GENERATE_AFTER_DATA', (data: object, dryRun: boolean) => dryRun || built(data));
  for (const name of ['GENERATION_ENDED', 'GENERATION_STOPPED']) onHostEvent(name, () => abandonHostPrompts(false));
}

/** Takes a side request's prompt through the gate, and lets all who work on finished prompts have it. */
export async function makeSidePrompt<Built>(
  build: () => Promise<Built>,
  maker: 'app' | 'bookkeeper' = 'app',
): Promise<Built> {
  const making = newPrompt('normal', maker);
  await passWithCard(making, { kind: 'afterCommands' });
  await assemble(making);
  try {
    const data = { prompt: await build() };
    sidePrompts.set(data, making);
    await emitHostEvent('GENERATE_AFTER_DATA', data, false);
    return data.prompt;
  } finally {
    assembling = assembling.filter((each) => each !== making);
    report({ kind: 'promptAbandoned', number: making.prompt.number });
  }
}

/** For a runtime that has started over, and knows of nobody who waits. */
export function openAllGates(): void {
  waiting.forEach((each) => each.open(NOTHING));
}

function newPrompt(generation: string | undefined, maker: PromptMaker): Making {
  return { prompt: { number: ++lastNumber, generation: generation ?? 'normal', maker }, edges: [] };
}

async function pass(
  { prompt }: Making,
  at: Checkpoint,
  reading?: Reading,
  mayHaveTemplates = reading?.mayHaveTemplates ?? false,
): Promise<Passage> {
  if (status.phase === 'failed') return NOTHING;
  const number = ++lastNumber;
  return new Promise<Passage>((open) => {
    waiting.set(number, { open, reading });
    report({ kind: 'atGate', pass: number, prompt, at, mayHaveTemplates });
  }).finally(() => waiting.delete(number));
}

async function passWithCard(making: Making, at: Checkpoint): Promise<void> {
  const reading = cardReading();
  useFields(await pass(making, at, reading), reading);
}

async function afterCommands(type: string | undefined, _: unknown, dryRun: boolean): Promise<void> {
  if (dryRun ? !host.isGenerating() : type !== 'quiet') abandonHostPrompts(true);
  refresh();
  const making = dryRun ? onlooker : newPrompt(type, 'host');
  const { generation } = making.prompt;
  if (!dryRun) preparing.set(generation, making);
  report({
    kind: 'generationStarted',
    generation: type ?? 'normal',
    dryRun: Boolean(dryRun),
    character: currentAvatar(),
  });
  await passWithCard(making, { kind: 'afterCommands' });
  setPromptsAgain();
}

async function assemble(making: Making): Promise<void> {
  await pass(making, { kind: 'assembling' });
  assembling.push(making);
}

/** The end of a generation may be that of one within this prompt's, which then goes on. */
function abandonHostPrompts(isCertain: boolean): void {
  const hosts = assembling.filter(({ prompt }) => prompt.maker === 'host');
  if (isCertain) assembling = assembling.filter((each) => !hosts.includes(each));
  for (const { prompt } of hosts) report({ kind: 'promptAbandoned', number: prompt.number });
}

async function loreLoaded(lists: LoreLists): Promise<void> {
  // The host need not wait for this.
  if (isChatOpening) return void setTimeout(() => void tryTemplates(lists, chatsOpened));
  const making = assembling.at(-1) ?? onlooker;
  const reading = loreReading(lists, making.prompt.generation);
  const passage = await pass(making, { kind: 'loreLoaded' }, reading);
  making.scan = new LoreScan(reading, passage);
  making.edges = passage.edges;
}

/** So that the workers start, and the user is asked, before the first prompt. */
async function tryTemplates(lists: LoreLists, chat: number): Promise<void> {
  const reading = await openingReading(lists);
  if (!reading.mayHaveTemplates || chat !== chatsOpened) return;
  refresh();
  await pass(newPrompt('normal', 'opening'), { kind: 'loreLoaded' }, reading);
}

async function scanned(round: ScanRound): Promise<void> {
  const making = assembling.at(-1) ?? onlooker;
  const { scan } = making;
  if (!scan?.reading.mayHaveTemplates) return;
  const passage = await pass(making, { kind: 'scanned', triggered: scan.triggered(round) }, undefined, true);
  scan.finishRound(round, passage);
  making.edges = passage.edges;
}

async function built(data: object): Promise<void> {
  const making = sidePrompts.get(data) ?? assembling.findLast(({ prompt }) => prompt.maker === 'host') ?? onlooker;
  if (!sidePrompts.has(data)) report({ kind: 'promptBuilt' });
  assembling = assembling.filter((each) => each !== making);
  await fillInPrompt(data, making.edges, (at) => pass(making, at));
}
