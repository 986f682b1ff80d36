// The line to the Rust runtime: events in, effects out, and a fresh start after a trap.

import init, { __wbg_reset_state, blockBeingRead, Engine } from './generated/ember_wasm';
import type { Effect, Event, Formatted, Formatting, Setup } from './generated/protocol';
import { status } from './status';

export interface Surroundings {
  stored(): Pick<Setup, 'settings' | 'earlierSettings' | 'suspects'>;
  perform(effects: Effect[], cause: Event): void;
  /** The runtime has forgotten everything, and must be told about the page again. */
  recovered(): void;
  failed(error: unknown): void;
}

/** Past this many traps something is wrong that a fresh start does not mend. */
const MAX_TRAPS = 50;

const secret = crypto.getRandomValues(new Uint32Array(4)).join('-');
const crashedOn: number[] = [];
const queue: Event[] = [];
let stepping = false;
let engine: Engine | undefined;
let surroundings: Surroundings;

export async function loadRuntime(): Promise<void> {
  const response = await fetch(new URL('ember_wasm_bg.wasm', import.meta.url));
  if (!response.ok) throw new Error(`ember_wasm_bg.wasm could not be loaded (HTTP ${response.status}). Install Ember again.`);
  await init({ module_or_path: response });
}

export function startRuntime(given: Surroundings): void {
  surroundings = given;
  const setup: Setup = { secret, ownHost: location.hostname, crashedOn, ...given.stored() };
  engine = new Engine(encode(setup));
}

/** An event that an effect gives rise to waits until the effects before it are done. */
export function send(event: Event): void {
  queue.push(event);
  if (stepping) return;
  stepping = true;
  try {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const json = encode(next);
      const effects = enter<Effect[]>((engine) => engine.step(json, Date.now()));
      if (effects) surroundings.perform(effects, next);
    }
  } finally {
    stepping = false;
  }
}

export function format(text: string, message: Formatting): Formatted | undefined {
  return enter<Formatted | null>((engine) => engine.format(text, encode(message), Date.now())) ?? undefined;
}

function enter<Result>(work: (engine: Engine) => string): Result | undefined {
  if (!engine || status.phase === 'failed') return undefined;
  try {
    return JSON.parse(work(engine)) as Result;
  } catch (error) {
    // Running out of stack is a RangeError in Chromium and an InternalError in Firefox.
    const trapped = error instanceof WebAssembly.RuntimeError || (error as Error).name !== 'Error';
    if (!trapped) throw error;
    recover(error);
    return undefined;
  }
}

function recover(trap: unknown): void {
  console.error('Ember met an internal error and is starting over.', trap);
  engine = undefined;
  queue.length = 0;
  crashedOn.push(blockBeingRead());
  // Later, because the host may be in the middle of formatting a message.
  queueMicrotask(() => {
    if (crashedOn.length > MAX_TRAPS) return surroundings.failed(trap);
    __wbg_reset_state();
    startRuntime(surroundings);
    surroundings.recovered();
  });
}

/** Rust's strings cannot hold half a surrogate pair. */
function encode(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? part.toWellFormed() : part));
}
