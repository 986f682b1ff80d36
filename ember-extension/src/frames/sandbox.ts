// One wrapper frame in the page, and the port to it.
//
// The port is the app's capability. It is handed to this frame alone, and whatever arrives on
// it speaks for this app, whatever it claims. The page listens to no window messages at all.

import { wrapperDocument } from '../wrapper/document';
import { sandboxFlags, type FromWrapper, type Launch, type LeavePort, type ToApp, type ToWrapper } from './envelope';
import { isServing, servedAddress, startServing, stopServing } from './serving';
import { wellFormed } from './well-formed';

/** How long the ports outlive the frame. Its last messages may be queued behind the drawing of another chat. */
const GRACE_MS = 10_000;

export class Sandbox {
  readonly element = document.createElement('iframe');
  readonly #port: MessagePort;
  #leavePort: MessagePort | undefined;
  /** Until the wrapper has it. With its libraries it can weigh megabytes, so no closure may keep it. */
  #launch: Launch | undefined;
  #closed = false;

  /** Put the element in its final place at once: moving a frame reloads it. */
  constructor(launch: Launch, onMessage: (message: FromWrapper) => void, mediaSources: string[] = []) {
    const { port1, port2 } = new MessageChannel();
    const { maxMessage, dialogs } = launch;
    this.#port = port1;
    this.#launch = launch;
    const onLastMessages = ({ data }: MessageEvent<unknown>): void => {
      for (const each of Array.isArray(data) ? data : []) {
        const message = wellFormed(each, maxMessage);
        if (message) onMessage({ kind: 'app', message, active: false });
      }
    };
    port1.onmessage = ({ data }: MessageEvent<FromWrapper | LeavePort>) => {
      if (data.kind === 'leavePort') (this.#leavePort = data.port).onmessage = onLastMessages;
      else if (!this.#closed || data.kind === 'app') onMessage(data);
    };

    const { element } = this;
    element.allow = 'autoplay *';
    element.title = launch.title;
    const lost = (): void => onMessage({ kind: 'lost', navigated: false, active: false });
    const load = (): void => this.#load(dialogs, mediaSources);
    let hasRetried = false;
    element.onload = async () => {
      // The page can see into a frame that is not isolated, and no app is handed to such a frame.
      if (!element.contentDocument) {
        element.contentWindow?.postMessage(this.#launch, '*', [port2]);
        this.#launch = undefined;
        element.onload = lost;
      } else if (element.hasAttribute('srcdoc')) {
        lost();
      } else {
        // The worker is gone or was bypassed, and this is the server's own answer.
        if (hasRetried) stopServing();
        else await startServing();
        hasRetried = true;
        if (!this.#closed) load();
      }
    };
    load();
  }

  #load(dialogs: boolean, mediaSources: string[]): void {
    const { element } = this;
    // A new address for a frame that stays in the page would be one more step for the Back button.
    const { parentNode, nextSibling } = element;
    element.remove();
    if (isServing()) {
      // No worker serves a frame with a `sandbox` attribute. A header of the answer does that job.
      element.src = servedAddress(dialogs, mediaSources);
    } else {
      element.removeAttribute('src');
      element.setAttribute('sandbox', sandboxFlags(dialogs));
      element.srcdoc = wrapperDocument(mediaSources);
    }
    parentNode?.insertBefore(element, nextSibling);
  }

  post(message: ToWrapper, transfer: Transferable[] = []): void {
    this.#port.postMessage(message, transfer);
  }

  tell(message: ToApp): void {
    this.post({ kind: 'app', message }, message.kind === 'resolve' && message.response ? [message.response.body] : []);
  }

  /**
   * Removes the frame. Call it also when the host has done that. What the app sends from its
   * `pagehide` and like handlers arrives afterwards, as `app` messages that are never `active`.
   */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#launch = undefined;
    this.element.onload = null;
    this.element.remove();
    setTimeout(() => {
      this.#port.close();
      this.#leavePort?.close();
    }, GRACE_MS);
  }
}
