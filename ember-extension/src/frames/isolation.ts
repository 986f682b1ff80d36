// Checks at start-up that this browser really isolates a frame. No app runs if it does not.

import { t } from '../host/api/widgets';
import { Sandbox } from './sandbox';
import { startServing, stopServing } from './serving';

const PATIENCE_MS = 30_000;

// Runs where an app would. Its one request is for a picture on SillyTavern's own server, and the
// policy must stop that.
const PROBE = `<!doctype html><script>
const out = new MessageChannel();
parent.postMessage('ports', '*', [out.port2, new MessageChannel().port2]);
const reaches = (look) => { try { look(); return true; } catch { return false; } };
const report = (sealed) => out.port1.postMessage({ kind: 'notice', gesture: 0, text: Object.entries({
  origin: origin !== 'null',
  page: reaches(() => top.document.title),
  wrapper: reaches(() => parent.document.title),
  storage: reaches(() => localStorage.length),
  network: !sealed,
}).flatMap(([name, open]) => (open ? [name] : [])).join(', ') });
document.addEventListener('securitypolicyviolation', () => report(true));
const picture = new Image();
picture.onload = picture.onerror = () => setTimeout(report, 2000, false);
picture.src = ${JSON.stringify(`${location.origin}/favicon.ico`)};
</script>`;

/** Also settles which kind of wrapper apps get: the worker's if that passes, and otherwise a `srcdoc` one. */
export async function checkIsolation(): Promise<void> {
  if (!hasNeededFeatures()) {
    throw new Error(t`This browser is too old to run apps. Ember needs iOS or Safari 17.4, Chrome 114 or Firefox 125.`);
  }
  if (await startServing()) {
    if ((await findOpenings().catch(() => undefined)) === '') return;
    stopServing();
  }
  const open = await findOpenings();
  if (open) throw new Error(t`This browser does not isolate frames (${open}), so no app will run.`);
}

/** Of all that Ember cannot do without, these came last to some browser. */
function hasNeededFeatures(): boolean {
  return (
    'userActivation' in navigator &&
    'checkVisibility' in Element.prototype &&
    'showPopover' in HTMLElement.prototype &&
    'toWellFormed' in String.prototype &&
    CSS.supports('selector(:has(a))')
  );
}

/** Runs the probe, and lists what it could reach. */
async function findOpenings(): Promise<string> {
  let probe: Sandbox | undefined;
  let timer: number | undefined;
  try {
    return await new Promise<string>((resolve, reject) => {
      timer = setTimeout(
        () => reject(new Error(t`A sandboxed frame did not start. Something in this browser blocks it.`)),
        PATIENCE_MS,
      );
      probe = new Sandbox({ document: PROBE, title: 'Ember', maxMessage: 100, dialogs: false }, (received) => {
        if (received.kind === 'lost') resolve('sandbox');
        if (received.kind === 'app' && received.message.kind === 'notice') resolve(received.message.text);
      });
      probe.element.hidden = true;
      document.body.append(probe.element);
    });
  } finally {
    clearTimeout(timer);
    probe?.close();
  }
}
