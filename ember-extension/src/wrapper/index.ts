// The trusted frame between the page and an app.
//
// It exists for two things that only a parent frame can do: its policy keeps the app from
// navigating away, and its user activation shows input in this one app and nowhere else.

import type { Escape, FromApp, FromWrapper, Launch, ToWrapper } from '../frames/envelope';

/** Activation lasts for seconds, in which the user may have gone back to typing. */
const JUST_PRESSED_MS = 1000;

addEventListener('message', function launch({ source, data, ports: [page] }: MessageEvent<Launch>) {
  if (source !== parent || !page) return;
  removeEventListener('message', launch);
  run(data, page);
});

function run({ document: html, title, maxMessage }: Launch, page: MessagePort): void {
  const report = (message: FromWrapper): void => {
    page.postMessage(message);
  };
  const app = document.createElement('iframe');
  app.setAttribute('sandbox', 'allow-scripts');
  app.allow = 'autoplay *';
  app.title = title;
  app.srcdoc = html;

  addEventListener('message', function connect({ source, ports: [fromApp, toApp] }: MessageEvent) {
    if (source !== app.contentWindow || !fromApp || !toApp) return;
    removeEventListener('message', connect);
    // A second greeting is a second document: the app has reloaded or replaced itself.
    addEventListener('message', (event) => {
      if (event.source === app.contentWindow && event.data === 'ports') report({ kind: 'lost', navigated: false });
    });
    let latest = { gesture: 0, at: -Infinity };
    fromApp.onmessage = ({ data }: MessageEvent<unknown>) => {
      if ((data as Partial<Escape> | null)?.kind === 'escape') return report({ kind: 'escape' });
      const message = wellFormed(data, maxMessage);
      if (!message) return;
      if ('gesture' in message && message.gesture > latest.gesture) latest = { gesture: message.gesture, at: performance.now() };
      report({ kind: 'app', message, active: navigator.userActivation.isActive });
    };
    const wasJustPressed = (): boolean => navigator.userActivation.isActive && performance.now() - latest.at < JUST_PRESSED_MS;
    page.onmessage = ({ data }: MessageEvent<ToWrapper>) => {
      if (data.kind === 'focus') report({ kind: 'focus', active: wasJustPressed() });
      else toApp.postMessage(data.message, 'response' in data.message && data.message.response ? [data.message.response.body] : []);
    };
  });
  document.addEventListener('securitypolicyviolation', () => {
    report({ kind: 'lost', navigated: true });
  });
  document.body.append(app);
}

/** Rebuilds the envelope, so that the page gets the expected types and nothing besides. */
function wellFormed(data: unknown, maxMessage: number): FromApp | undefined {
  const { kind, id, gesture, text, body } = Object(data) as Record<string, unknown>;
  if (kind === 'cancel' && typeof id === 'number') return { kind, id };
  if (typeof gesture !== 'number' || typeof text !== 'string') return undefined;
  // One unit too many is kept, so that the host can tell the author what was wrong.
  const content = { gesture: gesture >>> 0, text: text.slice(0, maxMessage + 1) };
  if (kind === 'notice') return { kind, ...content };
  if (kind !== 'call' || typeof id !== 'number') return undefined;
  return { kind, id, body: body instanceof Blob ? body : undefined, ...content };
}
