// `triggerSlash`: the host reads the script, and each of its steps is then an ordinary call.

import type { ChatLink, ReplyWay, Request, SlashCommand } from '../../generated/protocol';
import { call } from '../channel';
import { chooseAmong } from './buttons';
import { inOrder, noteScript } from './order';
import { addToVariable, deleteVariable, getVariable, setVariable } from './slash-variables';
import { snapshot, withMacros } from './snapshot';
import { toast } from './toastr';

export { afterScripts } from './order';

/** What the app last put into the message box. It never learns what else is there. */
export let drafted = '';

export async function draft(text: string): Promise<void> {
  if (text === drafted && text === '') return;
  drafted = text;
  await inOrder({ kind: 'draft', text });
}

export function forgetDraft(): void {
  drafted = '';
}

export async function triggerSlash(script: unknown): Promise<string> {
  // In a list, or the wait for the script would be one for its steps.
  const started = call({ kind: 'slash', script: String(script) }).then(({ value }) => [run(value as SlashCommand[])]);
  noteScript(started);
  const [finished] = await started;
  return finished ?? '';
}

async function run(steps: SlashCommand[]): Promise<string> {
  let pipe = '';
  let sending: Promise<unknown> | undefined;
  for (const [index, written] of steps.entries()) {
    const [step, next] = [filledIn(written, pipe), steps[index + 1]];
    let result: unknown;
    if (step.kind === 'send') {
      sending = call({ kind: 'submit', args: { text: step.text } });
      // The reply is asked for at once, while the click is fresh. The host keeps the order.
      if (next?.kind !== 'trigger') await sending;
    } else if ('wait' in step) {
      const reply = call({ kind: 'generate', way: wayOf(step), member: 'member' in step ? step.member : '' });
      await sending?.catch((error: unknown) => {
        reply.catch(() => undefined);
        throw error;
      });
      if (step.wait) await reply;
    } else {
      result = perform(step, next !== undefined);
      // Steps that need no answer stay ahead of the app's later calls.
      if (result instanceof Promise) result = await result;
    }
    pipe = typeof result === 'string' ? result : (JSON.stringify(result ?? undefined) ?? '');
  }
  return pipe;
}

function wayOf(step: Extract<SlashCommand, { wait: boolean }>): ReplyWay {
  if (step.kind === 'swipe') return step.back ? 'swipeBack' : 'swipe';
  return step.kind === 'trigger' ? 'next' : step.kind;
}

/** If the script `goesOn`, it must outlast the deletion of the app's own message. */
function perform(step: Exclude<SlashCommand, { kind: 'send' } | { wait: boolean }>, goesOn: boolean): unknown {
  const options = { refresh: goesOn ? 'none' : 'affected' };
  const ask = async (request: Request): Promise<unknown> => (await call(request)).value;
  switch (step.kind) {
    case 'setInput':
      drafted = step.text;
      return ask({ kind: 'draft', text: step.text }).then(() => step.text);
    case 'echo':
      toast(step.text, step.title);
      return step.text;
    case 'pass':
      return step.text;
    case 'buttons': {
      const labels = step.labels.startsWith('[') ? step.labels : getVariable({ key: step.labels });
      return chooseAmong(JSON.parse(String(labels)), step.text, step.multiple);
    }
    case 'add': {
      const message = { role: step.narrates ? 'system' : 'assistant', message: step.text, name: step.name || null };
      return ask({ kind: 'addMessages', messages: [message], options: { insert_before: step.at || null } });
    }
    case 'hide':
      return ask({ kind: 'hideMessages', range: step.range, hidden: step.hidden });
    case 'cut':
      return ask({ kind: 'cutMessages', range: step.range, options });
    case 'deleteLast': {
      const { length } = snapshot;
      return ask({ kind: 'cutMessages', range: `${length - Number(step.count)}-${length - 1}`, options });
    }
    case 'branch':
    case 'checkpoint':
      return ask(step);
    case 'openCheckpoint': {
      const link: ChatLink = /^\s*\d+\s*$/.test(step.message)
        ? { by: 'message', message: Number(step.message) }
        : { by: 'name', name: step.message };
      return ask({ kind: 'openLinkedChat', link });
    }
    case 'openParent':
      return ask({ kind: 'openLinkedChat', link: { by: 'parent' } });
    case 'getVariable':
      return getVariable(step.variable);
    case 'setVariable':
      return setVariable(step.variable, step.value, step.as);
    case 'addToVariable':
      return addToVariable(step.variable, step.value);
    case 'deleteVariable':
      return deleteVariable(step.variable);
  }
}

/** With the macros in each of its texts expanded. What they give is not looked at again. */
function filledIn(step: SlashCommand, pipe: string): SlashCommand {
  const other = (macro: string): string => {
    const [, scope, key] = /^\{\{\s*get(global)?var::(.+?)\s*\}\}$/i.exec(macro) ?? [];
    if (key === undefined) return macro === '{{pipe}}' ? pipe : macro;
    const value = getVariable({ key, global: scope !== undefined });
    return typeof value === 'string' ? value : JSON.stringify(value);
  };
  const fill = (_: string, part: unknown): unknown => (typeof part === 'string' ? withMacros(part, other) : part);
  return JSON.parse(JSON.stringify(step), fill) as SlashCommand;
}
