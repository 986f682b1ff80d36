// The clock that guarded loops call at each turn.
//
// It measures how long loops have held the thread since the frame last got to run a task, so
// an animation may loop for ever, and a loop that only awaits settled promises may not.
//
// The limit is an amount of work, so that what finishes on its author's computer finishes on a
// phone too. Turns are no measure of that, since one may cost a nanosecond or a second. Instead
// a long loop is interrupted now and then by a small fixed job, which shows the device's speed.

import { notify } from '../channel';
import { AppStopped } from './errors';

/** Loops get the time in which this device could do the fixed job this often, within these bounds. */
const LIMIT_JOBS = 500_000;
const MIN_LIMIT_MS = 2000;
const MAX_LIMIT_MS = 15_000;
const SAMPLE_EVERY_MS = 200;
const SAMPLE_MS = 5;
/**
 * The most that one gap between readings counts for. Where frames share a thread, a long gap
 * may be a neighbour's loop, and anywhere it may be a sleeping device.
 */
const MAX_GAP_MS = 500;
/** Turns between readings of the time, while turns are quick. */
const MAX_STRIDE = 64;
const QUICK_MS = 4;

const now = Date.now.bind(Date);
const { parse } = JSON;
/** The job is to parse this. The browser's parser needs no warming up, as a script of ours would. */
const JOB = JSON.stringify(Array.from({ length: 16 }, (_, x) => ({ x, kind: 'grass', exits: [x, x + 1] })));

/** The time since the frame last ran a task. */
interface BusySpell {
  lastReading: number;
  heldMs: number;
  stride: number;
  samples: number;
  sampledJobs: number;
  sampledMs: number;
}

let spell: BusySpell | undefined;
let turnsLeft = 0;
let stopped = false;

export function installLoopGuard(): void {
  // A message and not a timer, which a hidden frame gets only once a second or less.
  const { port1, port2 } = new MessageChannel();
  const askForTask = port2.postMessage.bind(port2, null);
  port1.onmessage = resetLoopGuard;

  const check = (): void => {
    if (!stopped) {
      if (!spell) askForTask();
      spell ??= { lastReading: now(), heldMs: 0, stride: 1, samples: 0, sampledJobs: 0, sampledMs: 0 };
      readClock(spell);
      if (!isOverLimit(spell)) {
        turnsLeft = spell.stride;
        return;
      }
      stopped = true;
      notify({ kind: 'stuck' });
    }
    // From now on every loop throws, so a `catch` in an outer one cannot keep it going.
    throw new AppStopped('The app was stopped because a loop ran for too long.');
  };

  Object.defineProperty(window, '__emberLoop', {
    value: () => {
      if (--turnsLeft <= 0) check();
    },
  });
}

/** The thread has been given up: a task has run, or the reader has answered a dialog. */
export function resetLoopGuard(): void {
  spell = undefined;
  turnsLeft = 0;
}

function readClock(busy: BusySpell): void {
  const time = now();
  const gap = time - busy.lastReading;
  busy.lastReading = time;
  busy.heldMs += Math.min(Math.max(gap, 0), MAX_GAP_MS);
  busy.stride = gap > QUICK_MS ? 1 : Math.min(busy.stride * 2, MAX_STRIDE);
  if (busy.heldMs > (busy.samples + 1) * SAMPLE_EVERY_MS) sampleSpeed(busy);
}

function sampleSpeed(busy: BusySpell): void {
  const start = now();
  let elapsed = 0;
  for (; elapsed >= 0 && elapsed < SAMPLE_MS; elapsed = now() - start) {
    parse(JOB);
    busy.sampledJobs += 1;
  }
  busy.samples += 1;
  busy.sampledMs += Math.min(Math.max(elapsed, SAMPLE_MS), MAX_GAP_MS);
}

function isOverLimit({ heldMs, sampledJobs, sampledMs }: BusySpell): boolean {
  if (heldMs <= MIN_LIMIT_MS) return false;
  return heldMs > MAX_LIMIT_MS || (heldMs * sampledJobs) / sampledMs > LIMIT_JOBS;
}
