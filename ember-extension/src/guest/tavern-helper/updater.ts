// A card's script in the updater's service: its listeners and its schema work on copies.

import type { MvuAnswer, MvuQuestion } from '../../generated/protocol';
import { call, on, toJson } from '../channel';
import { emitInTurn, heardNames, onNewListener } from './listeners';
import { verdictsOf, type Schema } from './schema';

/** What follows `await`s that need nothing from outside has run by then. */
const SETTLE_MS = 30;

let schema: Schema | (() => Schema) | undefined;
let hasStarted = false;
let lastSaid = '';

export function registerMvuSchema(given: typeof schema): void {
  schema = given;
  sayWhatIsRegistered();
}

export function serveUpdater(): void {
  onNewListener(sayWhatIsRegistered);
  on('mvuQuestion', ({ number, json }) => {
    void answer(JSON.parse(json) as MvuQuestion)
      .then(toJson)
      .catch(() => undefined)
      .then((json = 'null') => call({ kind: 'mvuAnswer', number, json }));
  });
  addEventListener('load', () => {
    const start = (): void => {
      hasStarted = true;
      sayWhatIsRegistered();
    };
    // Scripts start in `$(fn)`, and jQuery calls those in order.
    const whenReady =
      (Reflect.get(window, 'jQuery') as ((callback: () => void) => unknown) | undefined) ?? queueMicrotask;
    whenReady(() => void setTimeout(start, SETTLE_MS));
  });
}

function sayWhatIsRegistered(): void {
  const request = {
    kind: 'mvuListen' as const,
    events: heardNames().filter((name) => String(name).startsWith('mag_')),
    schema: schema !== undefined,
  };
  if (!hasStarted || JSON.stringify(request) === lastSaid) return;
  lastSaid = JSON.stringify(request);
  void call(request);
}

async function answer(question: MvuQuestion): Promise<MvuAnswer> {
  if (question.kind === 'emit') {
    await emitInTurn(question.event, question.args);
    return { emitted: question.args };
  }
  const given = (typeof schema === 'function' ? schema() : schema) as Schema;
  return { validated: verdictsOf(given, question.state, question.steps) };
}
