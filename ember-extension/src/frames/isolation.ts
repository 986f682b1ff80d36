// Checks at start-up that this browser really isolates a frame. No app runs if it does not.

import { t } from '../host/widgets';
import { Sandbox } from './sandbox';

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

export async function checkIsolation(): Promise<void> {
  if (!('userActivation' in navigator)) {
    throw new Error(t`This browser cannot tell a real click from a script's. Update it to run apps.`);
  }
  let probe: Sandbox | undefined;
  let timer: number | undefined;
  try {
    const open = await new Promise<string>((resolve, reject) => {
      timer = setTimeout(
        () => reject(new Error(t`A sandboxed frame did not start. Something in this browser blocks it.`)),
        PATIENCE_MS,
      );
      probe = new Sandbox({ document: PROBE, title: 'Ember', maxMessage: 100, dialogs: false }, (received) => {
        if (received.kind === 'app' && received.message.kind === 'notice') resolve(received.message.text);
      });
      probe.element.hidden = true;
      document.body.append(probe.element);
    });
    if (open) throw new Error(t`This browser does not isolate frames (${open}), so no app will run.`);
  } finally {
    clearTimeout(timer);
    probe?.close();
  }
}
