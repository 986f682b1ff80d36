// The run that is under way. A function that a template has defined outlives its run, so
// everything that templates call looks here.

import type { RunEffects, RunWants, TemplateRun } from '../generated/protocol';
import type { Story } from '../template-frame/envelope';

interface Current {
  run: TemplateRun;
  story: Story;
  effects: RunEffects;
  /** What it was not given. The runtime fetches that, and runs the templates again. */
  wants: RunWants;
}

export const current = {} as Current;

/** Stands inside each macro that the author wrote: see `ember_template::macros`. */
export const LIVE = '\uFDD1';

/** Parses what comes from outside the templates, which must not pass for the author's. */
export function parseData<Value>(json: string): Value {
  return JSON.parse(json.replaceAll(LIVE, '')) as Value;
}
