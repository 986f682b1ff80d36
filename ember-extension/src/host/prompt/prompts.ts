// Keeps Ember's text in the host's prompt, and reports generations.

import type { SpeakerRole } from '../../generated/protocol';
import { report, type TaskHandlers } from '../../runtime';
import { context, onHostEvent } from '../api/context';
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

export const promptTasks: TaskHandlers<'setGuide' | 'setVariablesGuide' | 'setPrompt' | 'removePrompt'> = {
  setGuide: ({ text }) => (text === null ? remove(GUIDE) : set(GUIDE, [text, AFTER_MAIN_PROMPT, 0, false, 0])),
  setVariablesGuide: ({ text }) =>
    text === null ? remove(VARIABLES_GUIDE) : set(VARIABLES_GUIDE, [text, IN_CHAT, 1, false, 0]),
  setPrompt: ({ key, text, depth, scan, role }) =>
    set(key, [text, depth === null ? NOWHERE : IN_CHAT, depth ?? 0, scan, ROLES.indexOf(role)]),
  removePrompt: ({ key }) => remove(key),
};

export function clearPrompts(): void {
  [...prompts.keys()].forEach(remove);
}

export function watchGenerations(): void {
  // Opening a chat drops every extension's text.
  onHostEvent('CHAT_CHANGED', setPromptsAgain);
  // The members of a group who answer one message are one generation.
  onHostEvent('GENERATION_ENDED', () => {
    if (!host.is_group_generating) report({ kind: 'generationEnded' });
  });
  onHostEvent('GROUP_WRAPPER_FINISHED', () => report({ kind: 'generationEnded' }));
}

export function setPromptsAgain(): void {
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
