// The player's corrections to the story's present. Each rejects with why it was not made.

import type { Translatable, Wish } from '../../generated/protocol';
import { refresh } from '../../page/watch';
import { Failure } from '../../phrase';
import { report, type TaskHandlers } from '../../runtime';

const waiting = new Map<number, (refusal: Translatable | null) => void>();
let lastNumber = 0;

export const correctionTasks: TaskHandlers<'correctionEnded'> = {
  correctionEnded({ number, refusal }) {
    waiting.get(number)?.(refusal);
    waiting.delete(number);
  },
};

/** `path` is below `stat_data`, and a last key `-` adds to a list. Without `json` the value is removed. */
export function correctValue(path: string[], json: string | null): Promise<void> {
  return correct({ kind: 'set', path, json });
}

export function lockValue(path: string[], isLocked: boolean): Promise<void> {
  return correct({ kind: 'lock', path, isLocked });
}

export function takeBackChange(id: string): Promise<void> {
  return correct({ kind: 'takeBack', id });
}

function correct(wish: Wish): Promise<void> {
  refresh();
  return new Promise((resolve, reject) => {
    const number = ++lastNumber;
    waiting.set(number, (refusal) => (refusal === null ? resolve() : reject(new Failure(refusal))));
    report({ kind: 'correct', number, wish });
  });
}
