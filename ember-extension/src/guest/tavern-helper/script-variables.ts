// A script's own variables. Each write sends all of them, so they go one at a time.

import { phrase } from '../../phrase';
import { boot, call } from '../channel';
import { log } from '../console';
import { onLeave } from '../page/leave';

let [stored, wanted] = [boot.script?.data, boot.script?.data];
let sent = stored;
let saving = Promise.resolve();

/** As JSON text. Undefined outside a card's script. */
export function scriptVariables(): string | undefined {
  return wanted;
}

export function writeScriptVariables(json: string): Promise<void> {
  wanted = json;
  return (saving = saving.then(save));
}

export function watchScriptVariables(): void {
  onLeave(() => void save());
}

async function save(): Promise<void> {
  const json = wanted;
  if (json === undefined || json === sent) return;
  sent = json;
  try {
    await call({ kind: 'scriptVariables', json });
    stored = json;
  } catch (refusal) {
    if (wanted === json) wanted = sent = stored;
    log('warn', phrase`Variables were not changed: ${(refusal as Error).message}`);
  }
}
