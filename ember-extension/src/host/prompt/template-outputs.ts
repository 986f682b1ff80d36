// Gives the host what templates have printed, in the place of their source.
//
// A text is swapped as the host expands its macros. So no card, preset or lorebook is ever changed,
// not even in memory, and an entry keeps the hash that its timed effects hang on.

import type { Activation, EntryAddress, Passage } from '../../generated/protocol';
import { context } from '../api/context';
import { addressOf, canSwapTexts, type LoreEntry, type Reading } from './template-sources';

/** What the host tells of each round of its scan. */
export interface ScanRound {
  state: { next: number };
  activated: { entries: Map<string, LoreEntry> };
  sortedEntries: LoreEntry[];
}

/** The host's number for a round that follows from an earlier one. */
const RECURSION = 2;

/** Outputs by their trimmed source. */
const swaps = { fields: new Map<string, string>(), preset: new Map<string, string>(), lore: new Map<string, string>() };

const keyOf = ({ book, uid }: EntryAddress): string => `${uid}/${book}`;

export function watchMacroInput(): void {
  context().macros.engine.addPreProcessor(swapped, { priority: 0, source: 'ember' });
}

export function forgetOutputs(): void {
  for (const each of Object.values(swaps)) each.clear();
}

export function useFields({ outputs }: Passage, reading: Reading): void {
  swaps.fields = byText(outputs, reading);
}

/** The host also reads these with something around them. `finish` is for an output that it will not expand. */
export function withFieldOutputs(text: string, finish = (output: string) => output): string {
  if (swaps.fields.size + swaps.preset.size === 0 || !text.includes('<%')) return text;
  const known = [...swaps.fields, ...swaps.preset].filter(([source]) => source.includes('<%'));
  for (const [source, output] of known.sort(([a], [b]) => b.length - a.length))
    text = text.replaceAll(source, () => finish(output));
  return text;
}

/** One scan of the lorebooks, from its entries' first outputs to their last. */
export class LoreScan {
  /** The source of each entry that has had an output, and the output that it has now. */
  readonly #known = new Map<string, { source: string; output?: string | undefined }>();
  #activations: number;

  constructor(
    readonly reading: Reading,
    passage: Passage,
  ) {
    const { outputs, dropped, exempt, activated } = passage;
    swaps.preset = byText(outputs, reading);
    swaps.lore = new Map();
    this.#activations = activated.length;
    if (outputs.length + dropped.length + exempt.length + activated.length === 0) return;
    const entries = byKey(reading.lore);
    const change = (address: EntryAddress, fields: object): unknown =>
      Object.assign(entries.get(keyOf(address)) ?? {}, fields);
    for (const activation of activated) change(activation, switchedOn(activation));
    for (const address of dropped) change(address, { disable: true });
    for (const address of exempt) change(address, { ignoreBudget: true });
    for (const [address, output] of outputs) {
      // As the host cuts off decorators.
      const source = entries.get(keyOf(address))?.content.replace(/^(@@[^\n]*\n)+/, '');
      if (source === undefined) continue;
      swaps.lore.set(source.trim(), output);
      this.#known.set(keyOf(address), { source });
    }
    for (const each of canSwapTexts() ? this.#known.values() : []) each.output = swaps.lore.get(each.source.trim());
  }

  triggered({ activated }: ScanRound): EntryAddress[] {
    return [...activated.entries.values()].map(addressOf);
  }

  finishRound(round: ScanRound, { outputs, activated }: Passage): void {
    swaps.preset = byText(outputs, this.reading);
    const printed = new Map(outputs.map(([address, output]) => [keyOf(address), output]));
    for (const [key, entry] of byKey([...round.activated.entries.values()])) {
      const known = this.#known.get(key) ?? { source: entry.content };
      // A plain entry that is no longer inside another's block has its own text again.
      const output = printed.get(key) ?? (this.#known.has(key) ? known.source : undefined);
      // The host keeps the source where it cannot parse an output.
      if (output === undefined || (output === known.output && entry.content !== known.source)) continue;
      if (output === known.source) swaps.lore.delete(output.trim());
      entry.content = context().substituteParams(output);
      this.#known.set(key, { ...known, output });
    }
    const late = activated.slice(this.#activations);
    if (late.length === 0) return;
    this.#activations = activated.length;
    const entries = byKey(round.sortedEntries);
    for (const activation of late) Object.assign(entries.get(keyOf(activation)) ?? {}, switchedOn(activation));
    round.state.next ||= RECURSION;
  }
}

function swapped(text: string): string {
  if (swaps.lore.size + swaps.fields.size + swaps.preset.size === 0) return text;
  const source = text.trim();
  const output = swaps.lore.get(source) ?? swaps.fields.get(source) ?? swaps.preset.get(source);
  // If it is left with nothing to parse, the host goes back to the text that it had.
  return (output ?? withFieldOutputs(text)) || '{{noop}}';
}

function byText(outputs: Passage['outputs'], reading: Reading): Map<string, string> {
  return new Map(
    outputs.flatMap(([address, output]): [string, string][] => {
      const source = reading.textAt(address)?.trim();
      return source ? [[source, output]] : [];
    }),
  );
}

function byKey(entries: LoreEntry[]): Map<string, LoreEntry> {
  return new Map(entries.map((entry) => [keyOf(addressOf(entry)), entry]));
}

function switchedOn({ force }: Activation): object {
  const forced = { constant: true, ignoreBudget: true, group: '', delay: 0, cooldown: 0, delayUntilRecursion: false };
  return { disable: false, ...(force && forced) };
}
