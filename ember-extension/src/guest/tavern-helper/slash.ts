// `triggerSlash`: the host reads the script, and each of its steps is then an ordinary call.

import type { Request, SlashCommand } from '../../generated/protocol';
import { call, type CallOptions } from '../channel';
import { isLeaving } from '../page/leave';
import { withMacros } from './snapshot';
import { toast } from './toastr';

/** The scripts that the host has yet to read. Later calls must not overtake their steps. */
let reading: Promise<unknown> = Promise.resolve();
/** What the app last put into the message box. It never learns what else is there. */
export let drafted = '';

export async function inOrder(request: Request, options: CallOptions = {}): Promise<void> {
  // A frame that is going away may get no further turn.
  if (!isLeaving()) await reading;
  await call(request, options);
}

export async function draft(text: string): Promise<void> {
  if (text === drafted && text === '') return;
  drafted = text;
  await inOrder({ kind: 'draft', text });
}

/** Resolves once the steps of earlier scripts have been asked for. */
export function afterScripts(): Promise<unknown> {
  return reading;
}

export function forgetDraft(): void {
  drafted = '';
}

export async function triggerSlash(script: unknown): Promise<string> {
  // In a list, or the wait for the script would be one for its steps.
  const started = call({ kind: 'slash', script: String(script) }).then(({ value }) => [run(value as SlashCommand[])]);
  reading = started.catch(() => undefined);
  const [finished] = await started;
  return finished ?? '';
}

async function run(steps: SlashCommand[]): Promise<string> {
  let pipe = '';
  let sending: Promise<unknown> | undefined;
  for (const [index, step] of steps.entries()) {
    pipe = '';
    switch (step.kind) {
      case 'send':
        sending = call({ kind: 'submit', args: { text: withMacros(step.text) } });
        // The reply is asked for at once, while the click is fresh. The host keeps the order.
        if (steps[index + 1]?.kind !== 'trigger') await sending;
        break;
      case 'trigger': {
        const reply = call({ kind: 'generate', member: withMacros(step.member) });
        await sending?.catch((error: unknown) => {
          reply.catch(() => undefined);
          throw error;
        });
        if (step.wait) await reply;
        break;
      }
      case 'setInput':
        drafted = pipe = withMacros(step.text);
        await call({ kind: 'draft', text: pipe });
        break;
      case 'echo':
        toast((pipe = withMacros(step.text)), withMacros(step.title));
    }
  }
  return pipe;
}
