// The sandboxed frame in which templates run. It runs none itself, and only keeps their workers.
//
// A worker has no document that could navigate or load anything, and can be ended in the middle of
// any loop or regular expression. Each lorebook, card or preset has its own, so that none can see
// what another may read.

import type { FromApp } from '../frames/envelope';
import type { RunEnd } from '../generated/protocol';
import type { FromWorker, ToTemplateFrame } from './envelope';

/** For a worker to load its libraries, on a slow phone that is busy. */
const START_MS = 20_000;

interface Realm {
  worker: Worker;
  port: MessagePort;
  /** Ends the run that is under way. */
  answer?: (text: string) => void;
}

const [toPage, fromPage] = [new MessageChannel(), new MessageChannel()];
const realms = new Map<number, Realm>();
let address = '';

parent.postMessage('ports', '*', [toPage.port2, fromPage.port2]);
fromPage.port1.onmessage = ({ data }: MessageEvent<ToTemplateFrame>) => {
  if (data.kind === 'templateScript')
    address = URL.createObjectURL(new Blob([data.script], { type: 'text/javascript' }));
  else if (data.kind === 'endRealm') end(data.realm, { kind: 'interrupted' });
  else run(data);
};

function run({ id, realm, pieceMs, run, story }: Extract<ToTemplateFrame, { kind: 'runTemplates' }>): void {
  const own = realms.get(realm) ?? begin(realm);
  const { port } = own;
  let piece: number | null = null;
  const answer = (text: string): void => {
    clearTimeout(timer);
    port.onmessage = null;
    delete own.answer;
    toPage.port1.postMessage({ kind: 'call', id, gesture: 0, text, body: undefined } satisfies FromApp);
  };
  own.answer = answer;
  const giveUp = (): void => end(realm, { kind: 'stuck', piece });
  let timer = setTimeout(giveUp, START_MS);
  port.onmessage = ({ data }: MessageEvent<FromWorker>) => {
    if (typeof data === 'string') return answer(data);
    if (data !== (piece ?? -1) + 1) return;
    piece = data;
    clearTimeout(timer);
    timer = setTimeout(giveUp, pieceMs);
  };
  port.postMessage([run, story]);
}

function begin(realm: number): Realm {
  const [worker, { port1, port2 }] = [new Worker(address), new MessageChannel()];
  // What a template throws from a timer is no fault of the page's.
  worker.onerror = (event) => event.preventDefault();
  worker.postMessage(null, [port2]);
  const made = { worker, port: port1 };
  realms.set(realm, made);
  return made;
}

function end(realm: number, why: RunEnd): void {
  realms.get(realm)?.answer?.(JSON.stringify(why));
  realms.get(realm)?.worker.terminate();
  realms.delete(realm);
}
