// Tavern Helper's events. An app hears of the host's, and can only make a prompt wait a little.
// What it emits itself reaches the other parts of its card, as a copy.

import { HOST_EVENTS, PROMPT_EVENTS } from '../../frames/tavern-helper-events';
import type { JsonValue } from '../../generated/protocol';
import { call, on, toJson } from '../channel';
import { heedPrompts } from '../prompt-stages';
import { drop, emit, emitInTurn, subscribe, type Listener, type Subscription } from './listeners';

export { emit };

/** Only these events of Ember's own give a result back. */
export const WITH_RESULT = 'ember:';

/** The events that are really calls, with what does each. */
const answerers = new Map<string, Listener>();

export const events = {
  tavern_events: namesOf(
    { ...HOST_EVENTS, ...PROMPT_EVENTS, SMOOTH_STREAM_TOKEN_RECEIVED: 'stream_token_received' },
    '',
  ),
  iframe_events: namesOf(
    {
      MESSAGE_IFRAME_RENDER_STARTED: 'message_iframe_render_started',
      MESSAGE_IFRAME_RENDER_ENDED: 'message_iframe_render_ended',
    },
    'js_',
  ),
  eventOn: (name: string, listener: Listener) => listen({ name, listener, once: false }),
  eventOnce: (name: string, listener: Listener) => listen({ name, listener, once: true }),
  eventMakeLast: (name: string, listener: Listener) => listen({ name, listener, once: false }),
  eventMakeFirst: (name: string, listener: Listener) => listen({ name, listener, once: false }, true),
  eventRemoveListener: (name: string, listener: Listener) =>
    drop((each) => each.name === name && each.listener === listener),
  eventClearEvent: (name: string) => drop((each) => each.name === name),
  eventClearListener: (listener: Listener) => drop((each) => each.listener === listener),
  eventClearAll: () => drop(({ name }) => !name.startsWith(WITH_RESULT)),
  eventEmit,
  eventEmitAndWait: (name: string, ...args: unknown[]) => void eventEmit(name, ...args),
};

export function watchEvents(): void {
  on('hostEvent', ({ name, argument }) => void (isPromptEvent(name) || emit(name, argument ?? undefined)));
  on('cardEvent', ({ number, name, json }) => {
    void emitInTurn(name, JSON.parse(json) as unknown[]).then((result) =>
      call({
        kind: 'eventHandled',
        number,
        result: name.startsWith(WITH_RESULT) ? ((result ?? null) as JsonValue) : null,
      }),
    );
  });
}

/** `answerer` gets the very arguments that this frame emits, before any listener, and may change them. */
export function answerEvent(name: string, answerer: Listener): void {
  answerers.set(name, answerer);
}

/** Gives the results of the card's other frames. */
export async function emitToCard(name: string, args: unknown[]): Promise<unknown[]> {
  return (await call({ kind: 'emit', name: String(name), json: toJson(args) as string })).value as unknown[];
}

const isPromptEvent = (name: string): boolean => Object.values(PROMPT_EVENTS).includes(name);

function listen(subscription: Subscription, first = false): { stop(): void } {
  const { name } = subscription;
  if (isPromptEvent(name)) heedPrompts(name, (args) => emitInTurn(name, args));
  return subscribe(subscription, first);
}

async function eventEmit(name: string, ...args: unknown[]): Promise<void> {
  if (answerers.has(name)) await answerers.get(name)?.(...args);
  await emitInTurn(name, args);
  await emitToCard(name, args);
}

/** Any other key gives a name too, of an event that may never fire. */
function namesOf(known: Record<string, string>, prefix: string): Record<string, string> {
  return new Proxy(
    { ...known },
    {
      get: (names, key) =>
        (Reflect.get(names, key) as unknown) ??
        (/^[A-Z_]+$/.test(String(key)) ? prefix + String(key).toLowerCase() : undefined),
    },
  );
}
