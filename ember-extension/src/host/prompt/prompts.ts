// Keeps Ember's text in the host's prompt, and reports generations.

import type { SpeakerRole } from '../../generated/protocol';
import { refresh } from '../../page/watch';
import { report, type TaskHandlers } from '../../runtime';
import { context, currentAvatar, emitHostEvent, onHostEvent } from '../api/context';
import { host } from '../api/modules';

type Prompt = [text: string, position: number, depth: number, scan: boolean, role: number];

const GUIDE = 'ember.guide';
const VARIABLES_GUIDE = 'ember.variables';
export const NOWHERE = -1;
const AFTER_MAIN_PROMPT = 0;
export const IN_CHAT = 1;
/** In the order of the host's numbers for them. */
export const ROLES: SpeakerRole[] = ['system', 'user', 'assistant'];

const prompts = new Map<string, Prompt>();
const sidePrompts = new WeakSet<object>();
/** While there is one, no prompt is built. */
let hold: { ended: Promise<void>; end(): void } | undefined;

export const promptTasks: TaskHandlers<'setGuide' | 'setVariablesGuide' | 'setPrompt' | 'removePrompt' | 'holdPrompt'> =
  {
    setGuide: ({ text }) => (text === null ? remove(GUIDE) : set(GUIDE, [text, AFTER_MAIN_PROMPT, 0, false, 0])),
    setVariablesGuide: ({ text }) =>
      text === null ? remove(VARIABLES_GUIDE) : set(VARIABLES_GUIDE, [text, IN_CHAT, 1, false, 0]),
    setPrompt: ({ key, text, depth, scan, role }) =>
      set(key, [text, depth === null ? NOWHERE : IN_CHAT, depth ?? 0, scan, ROLES.indexOf(role)]),
    removePrompt: ({ key }) => remove(key),
    holdPrompt({ held }) {
      if (!held) return endHold();
      let end = (): void => undefined;
      hold ??= { ended: new Promise((resolve) => (end = resolve)), end };
    },
  };

/** Lets all who work on finished prompts have this one, and gives what they make of it. It is no reply's. */
export async function announceSidePrompt<Built>(prompt: Built): Promise<Built> {
  const data = { prompt };
  sidePrompts.add(data);
  await emitHostEvent('GENERATE_AFTER_DATA', data, false);
  return data.prompt;
}

export function clearPrompts(): void {
  [...prompts.keys()].forEach(remove);
  endHold();
}

export function watchGenerations(): void {
  // Opening a chat drops every extension's text.
  onHostEvent('CHAT_CHANGED', setAllAgain);
  onHostEvent('GENERATION_AFTER_COMMANDS', async (type: string | undefined, _: unknown, dryRun: boolean) => {
    refresh();
    report({
      kind: 'generationStarted',
      generation: type ?? 'normal',
      dryRun: Boolean(dryRun),
      character: currentAvatar(),
    });
    if (!dryRun) await hold?.ended;
    setAllAgain();
  });
  onHostEvent('GENERATE_AFTER_DATA', (data: object, dryRun: boolean) => {
    if (!dryRun && !sidePrompts.has(data)) report({ kind: 'promptBuilt' });
  });
  // The members of a group who answer one message are one generation.
  onHostEvent('GENERATION_ENDED', () => {
    if (!host.is_group_generating) report({ kind: 'generationEnded' });
  });
  onHostEvent('GROUP_WRAPPER_FINISHED', () => report({ kind: 'generationEnded' }));
}

function endHold(): void {
  hold?.end();
  hold = undefined;
}

function setAllAgain(): void {
  prompts.forEach((prompt, key) => set(key, prompt));
}

function set(key: string, prompt: Prompt): void {
  prompts.set(key, prompt);
  context().setExtensionPrompt(key, ...prompt);
}

function remove(key: string): void {
  prompts.delete(key);
  delete context().extensionPrompts[key];
}
