// Sentences that keep their code and arguments, as Rust's do. They are English for an app and for
// the model, and `t` and `translated` word them for the reader. Frames use this file too.

import type { Translatable } from './generated/protocol';

/** Stands for an argument in a code. */
export const HOLE = '{}';

export function phrase(pieces: TemplateStringsArray, ...values: (Translatable | number)[]): Translatable {
  return { code: pieces.join(HOLE), args: values.map((value) => (typeof value === 'number' ? String(value) : value)) };
}

/** `translation` gives the wording for a template with `${0}`, `${1}` and so on, if it has one. */
export function wording(words: Translatable, translation?: (template: string) => string): string {
  if (typeof words === 'string') return words;
  const values = words.args.map((argument) => wording(argument, translation));
  const joined = (between: (at: number) => string): string =>
    words.code.split(HOLE).reduce((all, piece, at) => all + between(at - 1) + piece);
  const translated = translation?.(joined((at) => `\${${at}}`));
  if (!translated) return joined((at) => values[at] ?? '');
  return translated.replace(/\$\{(\d+)\}/g, (_, at: string) => values[Number(at)] ?? '');
}

/** An error that the reader may come to see. Its `message` is English. */
export class Failure extends Error {
  constructor(readonly words: Translatable) {
    super(wording(words));
  }
}

/** What was thrown, in words. */
export function causeOf(error: unknown): Translatable {
  // An app may have added to the message.
  if (error instanceof Failure && error.message === wording(error.words)) return error.words;
  return error instanceof Error ? error.message : typeof error === 'string' ? error : JSON.stringify(error ?? null);
}
