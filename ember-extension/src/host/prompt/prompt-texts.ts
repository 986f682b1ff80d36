// The texts of a finished prompt, for the gate's last stage.

import type { Checkpoint, Passage, PromptEdge } from '../../generated/protocol';
import { context } from '../api/context';
import { isTable, type Table } from '../data/tables';
import { variablesAt } from './template-inputs';
import { withFieldOutputs } from './template-outputs';

/** A text, as its holder and its key. */
type Part = [Table, string];

/** The host keeps every prompt that it has sent. A text that is in many of them is then stored once. */
let lastTexts = new Map<string, string>();

/** `data` has a `prompt` that is a text or a list of messages, or else an `input`. */
export async function fillInPrompt(
  data: object,
  edges: PromptEdge[],
  pass: (at: Checkpoint) => Promise<Passage>,
): Promise<void> {
  const parts = textsIn(data);
  for (const [holder, key] of parts) holder[key] = withFieldOutputs(holder[key] as string, context().substituteParams);
  addEdges(data as Table, edges);
  const texts = parts.map(([holder, key]) => holder[key] as string);
  const passage = await pass({ kind: 'built', texts, tables: variablesAt(context().chat.length - 1) });
  const earlier = lastTexts;
  if (passage.texts.length > 0) lastTexts = new Map();
  for (const [index, given] of passage.texts) {
    const text = lastTexts.get(given) ?? earlier.get(given) ?? given;
    lastTexts.set(text, text);
    const [holder, key] = parts[index] ?? [];
    if (holder && key) holder[key] = text;
  }
}

function addEdges(data: Table, edges: PromptEdge[]): void {
  const messages: unknown[] = Array.isArray(data['prompt']) ? data['prompt'] : [data];
  const inOrder = [...edges.filter((edge) => edge.isBefore).reverse(), ...edges.filter((edge) => !edge.isBefore)];
  for (const { isBefore, message, text } of inOrder) {
    const [holder, key] = textsIn(message === null ? messages : messages[message]).at(isBefore ? 0 : -1) ?? [];
    if (!holder || !key) continue;
    const [old, added] = [holder[key] as string, context().substituteParams(text)];
    holder[key] = isBefore ? added + old : old + added;
  }
}

function textsIn(holder: unknown): Part[] {
  if (Array.isArray(holder)) return holder.flatMap(textsIn);
  if (!isTable(holder)) return [];
  return ['prompt', 'input', 'content', 'text'].flatMap((key): Part[] =>
    typeof holder[key] === 'string' ? [[holder, key]] : textsIn(holder[key]),
  );
}
