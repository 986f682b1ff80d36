// Runs the code that `ember-template` has compiled, and serves its calls of `$ember`.

import _ from 'ember:library/lodash';

import type { EntryAddress } from '../generated/protocol';
import { current } from './current';

/** An object whose members a template sees as names. */
export type Names = Record<string, unknown>;
type Compiled = (this: Names, shared: Names, own: Names, ember: Printer) => Promise<void>;

/** Characters. */
const MAX_OUTPUT = 2_000_000;
const MACRO = /_ember_macro_(\d+)_/g;

const AsyncFunction = (async () => {}).constructor as new (...parts: string[]) => Compiled;
const functions = new Map<string, Compiled>();
/** The strings of this run that hold a template, with its code and the template that they stand in. */
export const quotedTemplates = new Map<string, Code>();
/** That of the piece that is running. */
let outermost: Printer | undefined;

export interface Code {
  text: string;
  /** The number under which the run has the values of its macros. */
  template: number;
}

/** A fault, with the place where it happened. */
export class Fault extends Error {
  constructor(
    cause: unknown,
    readonly line: number,
    public entry: EntryAddress | null,
  ) {
    super(cause instanceof Error ? `${cause.name}: ${cause.message}` : String(cause));
  }
}

class Printer {
  line = 1;
  output = '';
  isDone = false;
  /** What the shared names were before, by name. */
  readonly replaced = new Map<string, PropertyDescriptor | undefined>();

  constructor(
    readonly template: number,
    readonly shared: Names,
  ) {}

  print(value: unknown): void {
    // A function of an earlier entry prints where it is called.
    const printer = this.isDone ? outermost : this;
    if (!printer || value === undefined || value === null) return;
    printer.output += value as string;
    if (printer.output.length > MAX_OUTPUT) throw new RangeError(`it prints more than ${MAX_OUTPUT} characters`);
  }

  share(vars: string[], accessors: Names): void {
    const { shared, replaced } = this;
    for (const name of [...vars, ...Object.keys(accessors)])
      replaced.set(name, Object.getOwnPropertyDescriptor(shared, name));
    for (const name of vars)
      Object.defineProperty(shared, name, { value: shared[name], writable: true, configurable: true });
    Object.defineProperties(shared, Object.getOwnPropertyDescriptors(accessors));
  }

  fill(text: string, escape = (value: string) => value): string {
    return text.replace(MACRO, (_name, number: number) => escape(current.run.macros[this.template]?.[number] ?? ''));
  }

  value(text: string): unknown {
    const filled = this.fill(text);
    try {
      return JSON.parse(filled);
    } catch {
      return filled;
    }
  }

  pattern(source: string, flags: string): RegExp {
    return new RegExp(
      this.fill(source, (value) => _.escapeRegExp(value)),
      flags,
    );
  }

  quoted(text: string, code: string): string {
    quotedTemplates.set(text, { text: code, template: this.template });
    return text;
  }
}

/** Gives the output, or throws a `Fault` and leaves the `shared` names as they were. */
export async function evaluate(code: Code, shared: Names, own: Names, isPiece = false): Promise<string> {
  const printer = new Printer(code.template, shared);
  if (isPiece) outermost = printer;
  own['print'] = (...values: unknown[]) => values.forEach((value) => printer.print(value));
  try {
    await compiled(code.text).call(shared, shared, own, printer);
    return printer.output;
  } catch (error) {
    for (const [name, earlier] of printer.replaced) {
      if (earlier) Object.defineProperty(shared, name, earlier);
      else delete shared[name];
    }
    throw error instanceof Fault && error.entry ? error : new Fault(error, printer.line, null);
  } finally {
    printer.isDone = true;
  }
}

function compiled(code: string): Compiled {
  if (!functions.has(code)) {
    const body = `with($shared)with($own){const $ember=$printer;{${code}\n}}`;
    functions.set(code, new AsyncFunction('$shared', '$own', '$printer', body));
  }
  return functions.get(code) as Compiled;
}
