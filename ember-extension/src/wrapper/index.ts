// The trusted frame between the page and an app.
//
// It exists for two things that only a parent frame can do: its policy keeps the app from
// navigating away, and its user activation shows input in this one app and nowhere else.

import {
  NAVIGATING,
  sandboxFlags,
  type Escape,
  type FromWrapper,
  type FullScreenChange,
  type Launch,
  type LeavePort,
  type ToWrapper,
} from '../frames/envelope';
import { wellFormed } from '../frames/well-formed';

/** Activation lasts for seconds, in which the user may have gone back to typing. */
const JUST_PRESSED_MS = 1000;

addEventListener('message', function launch({ source, data, ports: [page] }: MessageEvent<Launch>) {
  // With an origin, this would be a document of SillyTavern's.
  if (origin !== 'null' || source !== parent || !page) return;
  removeEventListener('message', launch);
  startApp(data, page);
});

function startApp({ document: html, title, maxMessage, dialogs }: Launch, page: MessagePort): void {
  const report = (message: FromWrapper): void => {
    page.postMessage(message);
  };
  const reportNavigation = (): void => report({ kind: 'lost', navigated: true, active: false });
  const app = document.createElement('iframe');
  app.setAttribute('sandbox', sandboxFlags(dialogs));
  app.allow = 'autoplay *';
  app.title = title;
  app.srcdoc = html;

  addEventListener('message', function connect({ source, ports: [fromApp, toApp, leavePort] }: MessageEvent) {
    if (source !== app.contentWindow || !fromApp || !toApp) return;
    removeEventListener('message', connect);
    if (leavePort) page.postMessage({ kind: 'leavePort', port: leavePort } satisfies LeavePort, [leavePort]);
    // New flags hold from the next document on, which must ask nothing before it is replaced.
    app.setAttribute('sandbox', sandboxFlags(false));
    addEventListener('message', (event) => {
      if (event.source !== app.contentWindow) return;
      if (event.data === NAVIGATING) reportNavigation();
      // A second greeting is a second document: the app has reloaded or replaced itself.
      if (event.data === 'ports') report({ kind: 'lost', navigated: false, active: navigator.userActivation.isActive });
    });
    let latest = { gesture: 0, at: -Infinity };
    fromApp.onmessage = ({ data }: MessageEvent<unknown>) => {
      const kind = (data as Partial<Escape | FullScreenChange> | null)?.kind;
      if (kind === 'escape') return report({ kind });
      if (kind === 'fullScreen') return report({ kind, active: wasJustPressed() });
      const message = wellFormed(data, maxMessage);
      if (!message) return;
      if ('gesture' in message && message.gesture > latest.gesture)
        latest = { gesture: message.gesture, at: performance.now() };
      report({ kind: 'app', message, active: navigator.userActivation.isActive });
    };
    const wasJustPressed = (): boolean =>
      navigator.userActivation.isActive && performance.now() - latest.at < JUST_PRESSED_MS;
    page.onmessage = ({ data }: MessageEvent<ToWrapper>) => {
      if (data.kind === 'focus') report({ kind: 'focus', active: wasJustPressed() });
      else
        toApp.postMessage(
          data.message,
          'response' in data.message && data.message.response ? [data.message.response.body] : [],
        );
    };
  });
  document.addEventListener('securitypolicyviolation', reportNavigation);
  document.body.append(app);
}
