// The clock that guarded loops call at each turn.
//
// It measures how long loops have held the thread since the frame last got to run a task, so
// an animation may loop for ever, and a loop that only awaits settled promises may not.

import { notify } from '../channel';
import { Stopped } from './errors';

const LIMIT_MS = 2000;
/**
 * The most that one gap between readings counts for. Where frames share a thread, a long gap
 * may be a neighbour's loop, and anywhere it may be a sleeping device.
 */
const MAX_GAP_MS = 250;
/** Turns between readings of the time, while turns are quick. */
const STRIDE = 64;
const QUICK_MS = 4;

export function installLoopGuard(): void {
  const now = Date.now.bind(Date);
  // A message and not a timer, which a hidden frame gets only once a second or less.
  const { port1, port2 } = new MessageChannel();
  const askForTask = port2.postMessage.bind(port2, null);
  let turnsLeft = 0;
  let stride = 1;
  let lastReading: number | undefined;
  let held = 0;

  port1.onmessage = () => {
    if (held > LIMIT_MS) return;
    lastReading = undefined;
    turnsLeft = held = 0;
    stride = 1;
  };

  const read = (): void => {
    if (held <= LIMIT_MS) {
      const time = now();
      if (lastReading === undefined) askForTask();
      const gap = time - (lastReading ?? time);
      lastReading = time;
      held += Math.min(Math.max(gap, 0), MAX_GAP_MS);
      stride = gap > QUICK_MS ? 1 : Math.min(stride * 2, STRIDE);
      if (held <= LIMIT_MS) {
        turnsLeft = stride;
        return;
      }
      notify({ kind: 'stuck' });
    }
    // From now on every loop throws, so a `catch` in an outer one cannot keep it going.
    turnsLeft = 0;
    throw new Stopped('The app was stopped because a loop ran for too long.');
  };

  Object.defineProperty(window, '__emberLoop', {
    value: () => {
      if (--turnsLeft <= 0) read();
    },
  });
}
