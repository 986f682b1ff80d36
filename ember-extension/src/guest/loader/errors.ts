// Reports uncaught errors with the line of the author's source.

import type { Translatable } from '../../generated/protocol';
import { causeOf, Failure, phrase } from '../../phrase';
import { notify } from '../channel';
import { log } from '../console';
import { listenFirst } from '../guards/listeners';
import { OUTSIDE_URL, outsideBlobs } from './outside';

/** The name that the author's scripts have in stack traces. */
export const APP_URL = 'ember-app';
/** Inline handlers are part of the document. Our own code is all on its first line. */
const AUTHORS_FRAME = /(?:ember-app:|about:srcdoc:(?!1:))(\d+):\d+/;

const OUTSIDE_FRAME = new RegExp(`${OUTSIDE_URL}(\\S+):(\\d+):\\d+`);

/** Why a sound did not play. Hardly any app catches that, and none has stopped for it. */
const unplayed = new WeakSet<object>();

/** What has been thrown because Ember lacks something, with the words for it if they are not its own. */
const lacks = new WeakMap<object, Translatable | undefined>();

export function asLack<Thrown extends object>(thrown: Thrown, words?: Translatable): Thrown {
  lacks.set(thrown, words);
  return thrown;
}

/** Thrown to unwind an app that has been stopped, which is reported once and on its own. */
export class AppStopped extends Error {}

export function installErrors(): void {
  listenFirst('error', (event) => {
    // A notice that the browser gives when layout takes two passes.
    if (!(event instanceof ErrorEvent) || event.message.startsWith('ResizeObserver loop')) return;
    const inSource =
      /^(about:srcdoc|ember-app|blob:|$)/.test(event.filename) && event.lineno > 0 && !outsideBlobs.has(event.filename);
    // A script that fails to parse has no frame of its own, so the stack is somebody else's.
    const line =
      inSource && event.error instanceof SyntaxError && event.lineno > 1 ? event.lineno : lineOf(event.error);
    report(event.error ?? event.message, line ?? (inSource ? event.lineno : null));
  });
  listenFirst('unhandledrejection', ({ reason }) => {
    if (unplayed.has(reason as object)) log('warn', describe(reason));
    else report(reason);
  });
  const play = Reflect.get(HTMLMediaElement.prototype, 'play');
  HTMLMediaElement.prototype.play = function () {
    return play.call(this).catch((error: object) => {
      unplayed.add(error);
      throw error;
    });
  };
}

export function report(error: unknown, line = lineOf(error)): void {
  if (error instanceof AppStopped) return;
  const words = lacks.get(error as object) ?? withOutsidePlace(describe(error), error);
  reportWords(words, line, lacks.has(error as object));
}

export function reportWords(message: Translatable, line: number | null = null, isLack = false): void {
  notify({ kind: 'error', message, line, isLack });
}

export function lineOf(error: unknown): number | null {
  const line = error instanceof Error ? AUTHORS_FRAME.exec(error.stack ?? '')?.[1] : undefined;
  return line === undefined ? null : Number(line);
}

/** Names the outside file that an error came through, if it did. */
function withOutsidePlace(words: Translatable, error: unknown): Translatable {
  const [, address, line] = (error instanceof Error && OUTSIDE_FRAME.exec(error.stack ?? '')) || [];
  return address === undefined ? words : phrase`${words} (in ${address.split('/').at(-1) ?? ''}, line ${line ?? '1'})`;
}

function describe(error: unknown): Translatable {
  if (error instanceof Failure) return phrase`${error.name}: ${causeOf(error)}`;
  if (error instanceof Error) {
    // Chromium blames the call by which we insert a script for that script's syntax error.
    return `${error.name}: ${error.message.replace(/^Failed to execute '(replaceWith|append)' on '\w+': /, '')}`;
  }
  try {
    if (typeof error === 'string') return error;
    return JSON.stringify(error ?? null);
  } catch {
    return phrase`An object was thrown.`;
  }
}
