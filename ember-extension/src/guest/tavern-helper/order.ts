// Keeps an app's calls in the order in which it made them, although a script is first read by the host.

import type { Request } from '../../generated/protocol';
import { call, type CallOptions } from '../channel';
import { isLeaving } from '../page/leave';

/** The scripts that the host has yet to read. Later calls must not overtake their steps. */
let reading: Promise<unknown> = Promise.resolve();

export async function inOrder(request: Request, options: CallOptions = {}): Promise<void> {
  // A frame that is going away may get no further turn.
  if (!isLeaving()) await reading;
  await call(request, options);
}

/** Resolves once the steps of earlier scripts have been asked for. */
export function afterScripts(): Promise<unknown> {
  return reading;
}

export function noteScript(started: Promise<unknown>): void {
  reading = started.catch(() => undefined);
}
