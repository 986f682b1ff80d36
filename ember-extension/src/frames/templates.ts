// The one frame in which templates run. It is made when the first of them is met.

import frameScript from 'ember:template-frame';

import type { RunEnd } from '../generated/protocol';
import { Failure, phrase } from '../phrase';
import { onStatus, status } from '../status';
import type { Story, ToTemplateFrame } from '../template-frame/envelope';
import { HEAD } from '../wrapper/document';
import { Sandbox } from './sandbox';

const MAX_MESSAGE = 20_000_000;
/** The frame has limits of its own for a run, so this one is for a frame that has stopped. */
const PATIENCE_MS = 120_000;

const runs = new Map<number, { resolve(json: string): void; reject(cause: Error): void }>();
let lastRun = 0;
let frame: Promise<Sandbox> | undefined;
let workerScript: Promise<string> | undefined;

export async function runInFrame(realm: number, pieceMs: number, run: string, story: Story): Promise<RunEnd> {
  const id = ++lastRun;
  const ended = new Promise<string>((resolve, reject) => runs.set(id, { resolve, reject }));
  const timer = setTimeout(endTemplateFrame, PATIENCE_MS);
  try {
    const sent = (frame ??= start()).then((sandbox) =>
      tell(sandbox, { kind: 'runTemplates', id, realm, pieceMs, run, story: JSON.stringify(story) }),
    );
    return JSON.parse((await Promise.all([ended, sent]))[0]) as RunEnd;
  } finally {
    clearTimeout(timer);
    runs.delete(id);
  }
}

export function endRealm(realm: number): void {
  frame?.then((sandbox) => tell(sandbox, { kind: 'endRealm', realm })).catch(() => undefined);
}

export function endTemplateFrame(): void {
  frame?.then((sandbox) => sandbox.close()).catch(() => undefined);
  frame = undefined;
  for (const run of runs.values()) run.reject(new Failure(phrase`the sandbox for templates did not answer`));
}

async function start(): Promise<Sandbox> {
  const [script] = await Promise.all([(workerScript ??= loadWorkerScript()), isolationConfirmed()]).catch(
    (error: unknown) => {
      frame = workerScript = undefined;
      throw error;
    },
  );
  const launch = { document: `${HEAD}<script>${frameScript}</script>`, maxMessage: MAX_MESSAGE, dialogs: false };
  const sandbox = new Sandbox({ ...launch, title: 'Ember' }, (heard) => {
    if (heard.kind === 'lost') endTemplateFrame();
    if (heard.kind === 'app' && heard.message.kind === 'call') runs.get(heard.message.id)?.resolve(heard.message.text);
  });
  sandbox.element.hidden = true;
  document.body.append(sandbox.element);
  tell(sandbox, { kind: 'templateScript', script });
  return sandbox;
}

async function loadWorkerScript(): Promise<string> {
  const response = await fetch(new URL('templates.js', import.meta.url), { cache: 'no-cache' });
  if (response.ok) return response.text();
  throw new Failure(phrase`templates.js could not be loaded (HTTP ${response.status}). Install Ember again.`);
}

function isolationConfirmed(): Promise<void> {
  return new Promise((resolve) =>
    status.phase === 'ready' ? resolve() : onStatus(() => status.phase === 'ready' && resolve()),
  );
}

function tell(sandbox: Sandbox, message: ToTemplateFrame): void {
  sandbox.post({ kind: 'app', message });
}
