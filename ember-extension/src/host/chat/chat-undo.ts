// The way back from what apps have done to the messages. It is in the chat's metadata, and so is
// saved together with each change.

import { rearrange, redrawHeading } from '../page/chat-view';
import { context, type Message } from '../api/context';
import { host } from '../api/modules';
import { redrawMessage } from './messages';

/** A message as a change left it. Messages have no id, so it is found again by all of this. */
interface Left {
  index: number;
  sentAt: unknown;
  hash: number;
}

export interface UndoStep {
  at: number;
  /** With the fields that changed, as they were. `null` stands for one that was absent. */
  edited: (Left & { before: Record<string, unknown> })[];
  added: Left[];
  /** In order, with the positions that they had. */
  deleted: { index: number; message: Message }[];
}

const VERSION = 1;
const MAX_STEPS = 20;
/** Each save carries them, so older steps go once they are longer than this together. */
const MAX_LENGTH = 300_000;

/** Oldest first. */
export function undoSteps(): UndoStep[] {
  const { version, steps } = Object(context().chatMetadata.emberUndo) as { version?: unknown; steps?: unknown };
  const isStep = (step: Partial<UndoStep> | null): boolean =>
    [step?.edited, step?.added, step?.deleted].every(Array.isArray);
  return version === VERSION && Array.isArray(steps) ? (steps as UndoStep[]).filter(isStep) : [];
}

export function keepUndoStep(step: UndoStep): void {
  let length = 0;
  const fits = (each: UndoStep): boolean => (length += JSON.stringify(each).length) <= MAX_LENGTH;
  store([
    ...undoSteps()
      .reverse()
      .slice(0, MAX_STEPS - 1)
      .filter(fits)
      .reverse(),
    step,
  ]);
}

export function describeLeft(message: Message): Left {
  return { index: context().chat.indexOf(message), sentAt: message.send_date, hash: hashOf(message) };
}

/** Whether undoing the step would also take away something that was written after it. */
export function isOutdated({ edited, added }: UndoStep): boolean {
  const rewritten = edited.filter(({ before }) => 'mes' in before);
  return [...rewritten, ...added].some((left) => {
    const message = find(left);
    return message !== undefined && hashOf(message) !== left.hash;
  });
}

/** Gives the step that it has undone, with the positions of the messages whose text is another now. */
export function undoLastStep(): { step: UndoStep; rewritten: number[] } | undefined {
  const steps = undoSteps();
  const step = steps.pop();
  if (!step) return undefined;
  store(steps);
  const edited = step.edited.map((left) => [find(left), left.before] as const);
  const added = new Set(step.added.map(find));
  rearrange((chat) => {
    const kept = chat.filter((message) => !added.has(message));
    for (const { index, message } of step.deleted) kept.splice(index, 0, message);
    if (kept.length > 0) chat.splice(0, chat.length, ...kept);
  });
  const rewritten: number[] = [];
  for (const [message, before] of edited) {
    if (!message) continue;
    for (const [name, value] of Object.entries(before)) {
      if (value === null) Reflect.deleteProperty(message, name);
      else Reflect.defineProperty(message, name, { value, writable: true, enumerable: true, configurable: true });
    }
    const index = context().chat.indexOf(message);
    redrawHeading(index);
    if ('mes' in before) rewritten.push(index);
  }
  rewritten.forEach(redrawMessage);
  return { step, rewritten };
}

function store(steps: UndoStep[]): void {
  context().chatMetadata.emberUndo = { version: VERSION, steps };
}

/** The nearest that was sent at that time, and of those one with the same text if there is any. */
function find({ index, sentAt, hash }: Left): Message | undefined {
  const candidates = [...context().chat.entries()]
    .filter(([, message]) => message.send_date === sentAt)
    .sort(([one], [other]) => Math.abs(one - index) - Math.abs(other - index))
    .map(([, message]) => message);
  return candidates.find((message) => hashOf(message) === hash) ?? candidates[0];
}

function hashOf({ mes, swipes }: Message): number {
  return host.getStringHash(mes) + (swipes?.length ?? 1);
}
