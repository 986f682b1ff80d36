// Takes changes to web storage to the host.
//
// An app may save on every keystroke or frame. A first change goes at once, and after that only
// the last value of each key, a few times a second.

import type { Area, StorageChange } from '../../generated/protocol';
import { call } from '../channel';
import { onLeave } from './leave';

const PAUSE_MS = 100;
/** Characters of keys and values in one call, counting a few for each change. */
const BATCH = 250_000;

export class StorageOutbox {
  readonly #area: Area;
  readonly #unsent = new Map<string | null, string | null>();
  #pausing = false;

  constructor(area: Area) {
    this.#area = area;
    onLeave(() => this.#send());
  }

  /** No `value` removes the key, and no `key` removes them all. */
  add(key: string | null, value: string | null, makesRoom: boolean): void {
    if (key === null) this.#unsent.clear();
    // What makes room must reach the host before what needs it.
    if (!makesRoom) this.#unsent.delete(key);
    this.#unsent.set(key, value);
    if (!this.#pausing) queueMicrotask(() => this.#sendAndPause());
    this.#pausing = true;
  }

  #sendAndPause(): void {
    this.#pausing = this.#unsent.size > 0;
    if (this.#pausing) setTimeout(() => this.#sendAndPause(), PAUSE_MS);
    this.#send();
  }

  #send(): void {
    const batches: StorageChange[][] = [];
    let size = Infinity;
    for (const [key, value] of this.#unsent) {
      const cost = (key?.length ?? 0) + (value?.length ?? 0) + 20;
      if (size + cost > BATCH) {
        batches.push([]);
        size = 0;
      }
      size += cost;
      batches.at(-1)?.push({ key, value });
    }
    this.#unsent.clear();
    // The writer has long returned. The host logs a refusal.
    for (const changes of batches) call({ kind: 'storage', area: this.#area, changes }).catch(() => undefined);
  }
}
