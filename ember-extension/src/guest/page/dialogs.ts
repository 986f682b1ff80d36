// `alert`, `confirm` and `prompt`.
//
// A frame cannot stop and wait for the reader. So a question is first answered as if cancelled,
// and shown. When the reader then says OK, the click that led to it is repeated, and this time
// the same question gets their answer. No answer is ever one that the reader did not give.

import { always } from './events';
import { isInNotice, say, show } from './notice';

interface Answer {
  question: string;
  value: string | true;
}

/** How long after an event a question still counts as its consequence. */
const CONSEQUENCE_MS = 1500;

/** The latest thing that the reader did, with the answers given to its questions so far. */
let cause: { repeat: () => void; at: number; answers: Answer[]; unused: Answer[]; asking: boolean } | undefined;
/** Answers to questions that no click led to. Each waits until it is asked again. */
const early = new Map<string, Answer['value']>();

export function installDialogs(): void {
  for (const type of ['click', 'dblclick', 'contextmenu', 'keydown', 'change'] as const) always(type, remember);
  window.alert = (message: unknown = '') => say(String(message));
  window.confirm = (message: unknown = '') => ask(String(message)) === true;
  window.prompt = (message: unknown = '', value: unknown = '') => (ask(String(message), String(value)) as string | undefined) ?? null;
}

function remember(event: Event): void {
  if (!event.isTrusted || isInNotice(event)) return;
  const [target] = event.composedPath();
  const Kind = event.constructor as typeof Event;
  const repeat = (): void => void target?.dispatchEvent(new Kind(event.type, event));
  cause = { repeat, at: performance.now(), answers: [], unused: [], asking: false };
}

function ask(text: string, field?: string): Answer['value'] | undefined {
  const question = `${field === undefined ? 'confirm' : 'prompt'} ${text}`;
  const from = cause && performance.now() - cause.at < CONSEQUENCE_MS ? cause : undefined;
  if (from?.unused[0]?.question === question) return from.unused.shift()?.value;
  const given = early.get(question);
  if (early.delete(question)) return given;
  // One at a time: the next question may depend on this answer.
  if (from?.asking) return undefined;
  if (from) from.asking = true;

  const accept = (typed: string): void => {
    const value = field === undefined || typed;
    if (!from) return void early.set(question, value);
    const answers = [...from.answers, { question, value }];
    cause = { ...from, at: performance.now(), answers, unused: [...answers], asking: false };
    from.repeat();
  };
  show({ text, ...(field === undefined ? {} : { field }), actions: { OK: accept, Cancel: () => undefined } });
  return undefined;
}
