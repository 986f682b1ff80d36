// The line to the Rust runtime: events in, effects out, and a fresh start after a trap.

import init, { __wbg_reset_state, currentBlock, Engine } from './generated/ember_wasm';
import type {
  Effect,
  Event,
  Formatted,
  Formatting,
  Json,
  Report,
  Setup,
  Task,
  UiError,
  UiResult,
} from './generated/protocol';
import { Failure, phrase } from './phrase';
import { status } from './status';

export interface Surroundings {
  stored(): Omit<Setup, 'secret' | 'ownHost' | 'crashedOn'>;
  perform(effects: Effect[], cause: Event): void;
  /** The runtime has forgotten everything, and must be told about the page again. */
  recovered(): void;
  failed(error: unknown): void;
}

/** Does a capability's tasks. What one returns, or resolves to, goes back to the runtime as its data. */
export type TaskHandlers<Kind extends Task['kind']> = {
  [Each in Kind]: (task: Extract<Task, { kind: Each }>) => unknown;
};

/** The runtime has refused something that the user asked for or, without a `reason`, is not running. */
export class Refused extends Error {
  constructor(readonly reason: UiError | undefined) {
    super(reason?.kind ?? 'not running');
  }
}

/** Past this many traps something is wrong that a fresh start does not mend. */
const MAX_TRAPS = 50;

const secret = crypto.getRandomValues(new Uint32Array(4)).join('-');
const crashedOn: number[] = [];
const queue: Event[] = [];
let isHandling = false;
let engine: Engine | undefined;
let surroundings: Surroundings;

export async function loadRuntime(): Promise<void> {
  const response = await fetch(new URL('ember_wasm_bg.wasm', import.meta.url));
  if (!response.ok)
    throw new Failure(phrase`ember_wasm_bg.wasm could not be loaded (HTTP ${response.status}). Install Ember again.`);
  await init({ module_or_path: response });
}

export function startRuntime(given: Surroundings): void {
  surroundings = given;
  engine = new Engine(encode<Setup>({ secret, ownHost: location.hostname, crashedOn, ...given.stored() }));
}

/** An event that an effect gives rise to waits until the effects before it are done. */
export function send(event: Event): void {
  queue.push(event);
  if (isHandling) return;
  isHandling = true;
  try {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const json = encode(next);
      const effects = enter((engine) => engine.handle(json, Date.now()));
      if (effects) surroundings.perform(decode(effects), next);
    }
  } finally {
    isHandling = false;
  }
}

/** A sender for the end of work that starts now. A runtime that has started over never hears of it. */
export function sendLater(): (event: Event) => void {
  const asker = engine;
  return (event) => void (engine === asker && send(event));
}

export function report(report: Report): void {
  send({ kind: 'report', report });
}

export function format(text: string, message: Formatting): Formatted | undefined {
  const formatted = enter((engine) => engine.format(text, encode(message), Date.now()));
  return (formatted ? decode(formatted) : null) ?? undefined;
}

export function stillPicture(token: string, externalMedia: boolean): string | undefined {
  return enter((engine) => engine.stillPicture(token, externalMedia));
}

/** Calls a method of the runtime, and performs what follows from that. */
export function withEngine<Result>(work: (engine: Engine) => Result): Result {
  send({ kind: 'timer' });
  const done = enter((engine) => ({ result: work(engine) }));
  if (!done) throw new Refused(undefined);
  send({ kind: 'timer' });
  return done.result;
}

/** The same for a method that can refuse. */
export function attempt<Result>(work: (engine: Engine) => Json<UiResult<Result>>): Result {
  const result = decode(withEngine(work));
  if ('Err' in result) throw new Refused(result.Err);
  return result.Ok;
}

/** Rust's strings cannot hold half a surrogate pair. */
export function encode<Value>(value: Value): Json<Value> {
  const json = JSON.stringify(value);
  // Only such a half is written as an escape, and looking at each value takes several times as long.
  if (!json.includes('\\ud')) return json;
  return JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? part.toWellFormed() : part));
}

export function decode<Value>(json: Json<Value>): Value {
  return JSON.parse(json) as Value;
}

function enter<Result>(work: (engine: Engine) => Result): Result | undefined {
  if (!engine || status.phase === 'failed') return undefined;
  try {
    return work(engine);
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
  crashedOn.push(currentBlock());
  // Later, because the host may be in the middle of formatting a message.
  queueMicrotask(() => {
    if (crashedOn.length > MAX_TRAPS) return surroundings.failed(trap);
    __wbg_reset_state();
    startRuntime(surroundings);
    surroundings.recovered();
  });
}
