// Has a model read the story so far, and gives the fields the values that it finds.

import type { TrackerField } from '../../generated/protocol';
import { context } from '../../host/api/context';
import { chosen, t, toast } from '../../host/api/widgets';
import { revisionOf } from '../../host/chat/messages';
import { whileOpen } from '../../host/chat/open-chat';
import { partsOfStory, readValues } from '../../host/tracker/requests';
import { causeOf, Failure, phrase } from '../../phrase';
import { report } from '../../runtime';
import { h } from '../dom';

/** `progress` gets words for as long as it takes. */
export async function fillIn(
  fields: TrackerField[],
  progress: (words: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const [isStillOpen, all] = [whileOpen(), partsOfStory()];
  const question = h('p', {}, t`This story is too long for one request. How much of it should the model read?`);
  const answers = [t`The latest part: 1 request`, t`All of it: ${all.length} requests`];
  const choice = all.length > 1 ? await chosen(question, answers) : 0;
  if (choice === undefined) return;
  const [parts, read] = [choice === 0 ? all.slice(-1) : all, ending()];
  const onPart = (number: number): void =>
    progress(parts.length > 1 ? t`Reading part ${number} of ${parts.length}…` : t`Reading the story…`);
  try {
    const values = await readValues(fields, parts, onPart, signal);
    if (signal.aborted || !isStillOpen()) return;
    if (ending() !== read) throw new Failure(phrase`the story has changed meanwhile`);
    report({ kind: 'fillTracker', values });
  } catch (error) {
    if (!signal.aborted) toast('warning', t`Nothing was filled in: ${causeOf(error)}`);
  }
}

function ending(): number | undefined {
  const last = context().chat.at(-1);
  return last && revisionOf(last);
}
