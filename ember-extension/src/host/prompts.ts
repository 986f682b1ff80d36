// Keeps Ember's text in the host's prompt, and reports generations.

import { is_group_generating } from '/scripts/group-chats.js';

import { refresh } from '../page/watch';
import { report, type TaskHandlers } from '../runtime';
import { context, currentAvatar, onHostEvent } from './context';

const GUIDE = 'ember.guide';
const AFTER_MAIN_PROMPT = 0;
const IN_CHAT = 1;
const SYSTEM_ROLE = 0;

const prompts = new Map<string, [text: string, position: number, depth: number]>();

export const promptTasks: TaskHandlers<'setGuide' | 'setPrompt' | 'removePrompt'> = {
  setGuide: ({ text }) => (text === null ? remove(GUIDE) : set(GUIDE, [text, AFTER_MAIN_PROMPT, 0])),
  setPrompt: ({ key, text, depth }) => set(key, [text, IN_CHAT, depth]),
  removePrompt: ({ key }) => remove(key),
};

export function clearPrompts(): void {
  [...prompts.keys()].forEach(remove);
}

export function watchGenerations(): void {
  // Opening a chat drops every extension's text.
  onHostEvent('CHAT_CHANGED', setAllAgain);
  onHostEvent('GENERATION_AFTER_COMMANDS', (type: string | undefined, _: unknown, dryRun: boolean) => {
    refresh();
    report({
      kind: 'generationStarted',
      generation: type ?? 'normal',
      dryRun: Boolean(dryRun),
      character: currentAvatar(),
    });
    setAllAgain();
  });
  onHostEvent('GENERATE_AFTER_DATA', (_: unknown, dryRun: boolean) => {
    if (!dryRun) report({ kind: 'promptBuilt' });
  });
  // The members of a group who answer one message are one generation.
  onHostEvent('GENERATION_ENDED', () => {
    if (!is_group_generating) report({ kind: 'generationEnded' });
  });
  onHostEvent('GROUP_WRAPPER_FINISHED', () => report({ kind: 'generationEnded' }));
}

function setAllAgain(): void {
  prompts.forEach((prompt, key) => set(key, prompt));
}

function set(key: string, prompt: [text: string, position: number, depth: number]): void {
  prompts.set(key, prompt);
  context().setExtensionPrompt(key, ...prompt, false, SYSTEM_ROLE);
}

function remove(key: string): void {
  prompts.delete(key);
  delete context().extensionPrompts[key];
}
