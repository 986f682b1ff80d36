// The tracker's own requests to a model. Each is made for a press of the player's.

import { fillPrompt, proposalPrompt, readFill, readProposal, storyParts } from '../../generated/ember_wasm';
import type { JsonValue, TrackerField } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import { decode, encode } from '../../runtime';
import { context } from '../api/context';
import { askBookkeeper } from '../prompt/second-model';
import { readsChinese, storySource } from './source';

/** With room for a model that reasons first. */
const ANSWER_TOKENS = 2_000;

export async function proposeFields(signal: AbortSignal): Promise<TrackerField[]> {
  const fields = decode(readProposal(await ask(proposalPrompt(encode(storySource()), readsChinese()), signal)));
  if (fields.length === 0) throw new Failure(phrase`the model's answer named no fields`);
  return fields;
}

/** The story so far, in parts that take one request each. */
export function partsOfStory(): string[] {
  return decode(storyParts(encode(storySource())));
}

/** The values at the end of these parts, by the fields' names. */
export async function readValues(
  fields: TrackerField[],
  parts: string[],
  onPart: (number: number) => void,
  signal: AbortSignal,
): Promise<JsonValue> {
  let values: JsonValue = null;
  for (const [at, part] of parts.entries()) {
    onPart(at + 1);
    const answer = await ask(fillPrompt(encode(fields), encode<JsonValue>(values), part, context().name1), signal);
    const read: JsonValue = decode(readFill(encode(fields), encode<JsonValue>(values), answer));
    if (read === null && at === parts.length - 1) throw new Failure(phrase`the model's answer gave no values`);
    values = read ?? values;
  }
  return values;
}

function ask(content: string, signal: AbortSignal): Promise<string> {
  return askBookkeeper([{ role: 'user', content }], ANSWER_TOKENS, signal);
}
