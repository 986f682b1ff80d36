// The frame's listeners, whoever emits their events.

import { report } from '../loader/errors';
import { explain } from './unavailable';

export type Listener = (...args: unknown[]) => unknown;

export interface Subscription {
  name: string;
  listener: Listener;
  once: boolean;
}

let subscriptions: Subscription[] = [];
let onChange: (() => void) | undefined;

export function subscribe(subscription: Subscription, first = false): { stop(): void } {
  const stop = (): void =>
    drop(({ name, listener }) => name === subscription.name && listener === subscription.listener);
  stop();
  subscriptions = first ? [subscription, ...subscriptions] : [...subscriptions, subscription];
  onChange?.();
  return { stop };
}

export function drop(matches: (subscription: Subscription) => boolean): void {
  subscriptions = subscriptions.filter((each) => !matches(each));
}

export function heardNames(): string[] {
  return [...new Set(subscriptions.map(({ name }) => name))];
}

export function onNewListener(listener: () => void): void {
  onChange = listener;
}

/** Calls this frame's listeners without waiting for any. */
export function emit(name: string, ...args: unknown[]): void {
  for (const listener of take(name)) void guarded(listener, args);
}

/** Calls them one after another, and gives the last result. */
export async function emitInTurn(name: string, args: unknown[]): Promise<unknown> {
  let result: unknown;
  for (const listener of take(name)) result = await guarded(listener, args);
  return result;
}

function take(name: string): Listener[] {
  const due = subscriptions.filter((each) => each.name === name);
  drop((each) => each.once && each.name === name);
  return due.map(({ listener }) => listener);
}

async function guarded(listener: Listener, args: unknown[]): Promise<unknown> {
  try {
    return await listener(...args);
  } catch (error) {
    explain(error);
    return report(error);
  }
}
