// `ember.state`. Arguments go to the host as they came, and are judged there.
//
// A game may save on every frame. Past a number of writes in a second, only the last value of each
// key is sent, at the start of the next second.

import type { JsonValue, Request } from '../generated/protocol';
import { call, toJson } from './channel';
import { isLeaving, onLeave } from './page/leave';

const WRITES_A_SECOND = 60;

const deferred = new Map<string, { request: Request; written: Promise<unknown>; send(): void }>();
let sent = 0;
let nextSecond: number | undefined;

export const state = {
  read(args: JsonValue = {}): Promise<unknown> {
    deferred.get(placeOf(args))?.send();
    return ask({ kind: 'stateRead', args });
  },
  async write(fields: Record<string, JsonValue> | null = {}): Promise<unknown> {
    const { value, ...args } = fields ?? {};
    const request: Request = { kind: 'stateWrite', args, json: toJson(value) ?? null };
    const waiting = deferred.get(placeOf(args));
    if (waiting) return Object.assign(waiting, { request }).written;
    return sent < WRITES_A_SECOND || isLeaving() ? send(request) : defer(placeOf(args), request);
  },
};

export function installState(): void {
  onLeave(sendDeferred);
}

function placeOf(args: JsonValue): string {
  const { key = 'default', scope = 'chat' } = Object(args) as Record<string, unknown>;
  return JSON.stringify([key, scope]);
}

function send(request: Request): Promise<unknown> {
  sent += 1;
  nextSecond ??= setTimeout(() => {
    [sent, nextSecond] = [0, undefined];
    sendDeferred();
  }, 1000);
  return ask(request);
}

function defer(place: string, request: Request): Promise<unknown> {
  let settle: (result: Promise<unknown>) => void;
  const waiting = {
    request,
    written: new Promise((resolve) => (settle = resolve)),
    send() {
      deferred.delete(place);
      settle(send(waiting.request));
    },
  };
  deferred.set(place, waiting);
  return waiting.written;
}

function sendDeferred(): void {
  for (const waiting of deferred.values()) waiting.send();
}

async function ask(request: Request): Promise<unknown> {
  return (await call(request)).value;
}
