// The user's errands, as calls. The runtime answers each one in the step that takes it.

import type { Errand, Report, Task } from './generated/protocol';
import { send } from './runtime';

let latest: Report | undefined;

export function receiveReport(report: Report): void {
  latest = report;
}

/** Gives nothing if the runtime is not running. Not for use while effects are being performed. */
export function run(errand: Errand): Report | undefined {
  send({ kind: 'errand', errand });
  const report = latest;
  latest = undefined;
  return report;
}

export function settingsTask(task: Task, text = '', number = 0): Report | undefined {
  return run({ kind: 'settings', task, number, text });
}
