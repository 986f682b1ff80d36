// Keeps Ember's text in the host's prompt, and reports generations.

import { is_group_generating } from '/scripts/group-chats.js';

import type { Prompt } from '../generated/protocol';
import { refresh } from '../page/watch';
import { send } from '../runtime';
import { context, currentAvatar, onHostEvent } from './context';

const AFTER_MAIN_PROMPT = 0;
const IN_CHAT = 1;
const SYSTEM_ROLE = 0;

let current: Prompt[] = [];

export function setPrompts(prompts: Prompt[]): void {
  const { extensionPrompts, setExtensionPrompt } = context();
  for (const { key } of current) delete extensionPrompts[key];
  for (const { key, text, depth } of prompts) {
    setExtensionPrompt(key, text, depth === null ? AFTER_MAIN_PROMPT : IN_CHAT, depth ?? 0, false, SYSTEM_ROLE);
  }
  current = prompts;
}

export function watchGenerations(): void {
  // Opening a chat drops every extension's text.
  onHostEvent('CHAT_CHANGED', () => setPrompts(current));
  onHostEvent('GENERATION_AFTER_COMMANDS', (type: string | undefined, _: unknown, dryRun: boolean) => {
    refresh();
    send({ kind: 'generationStarted', generation: type ?? 'normal', dryRun: Boolean(dryRun), character: currentAvatar() });
    setPrompts(current);
  });
  onHostEvent('GENERATE_AFTER_DATA', (_: unknown, dryRun: boolean) => {
    if (!dryRun) send({ kind: 'promptBuilt' });
  });
  // The members of a group who answer one message are one generation.
  onHostEvent('GENERATION_ENDED', () => {
    if (!is_group_generating) send({ kind: 'generationEnded' });
  });
  onHostEvent('GROUP_WRAPPER_FINISHED', () => send({ kind: 'generationEnded' }));
}
