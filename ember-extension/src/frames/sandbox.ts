// One wrapper frame in the page, and the port to it.
//
// The port is the app's capability. It is handed to this frame alone, and whatever arrives on
// it speaks for this app, whatever it claims. The page listens to no window messages at all.

import { wrapperDocument } from './documents';
import { sandboxFlags, type FromWrapper, type Launch, type LeavePort, type ToApp, type ToWrapper } from './envelope';
import { wellFormed } from './well-formed';

/** How long the ports outlive the frame. Its last messages may be queued behind the drawing of another chat. */
const GRACE_MS = 10_000;

export class Sandbox {
  readonly element = document.createElement('iframe');
  readonly #port: MessagePort;
  #leavePort: MessagePort | undefined;
  #closed = false;

  /** Put the element in its final place at once: moving a frame reloads it. */
  constructor(launch: Launch, onMessage: (message: FromWrapper) => void, mediaSources: string[] = []) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    const onLastMessages = ({ data }: MessageEvent<unknown>): void => {
      for (const each of Array.isArray(data) ? data : []) {
        const message = wellFormed(each, launch.maxMessage);
        if (message) onMessage({ kind: 'app', message, active: false });
      }
    };
    port1.onmessage = ({ data }: MessageEvent<FromWrapper | LeavePort>) => {
      if (data.kind === 'leavePort') (this.#leavePort = data.port).onmessage = onLastMessages;
      else if (!this.#closed || data.kind === 'app') onMessage(data);
    };

    const { element } = this;
    element.setAttribute('sandbox', sandboxFlags(launch.dialogs));
    element.allow = 'autoplay *';
    element.title = launch.title;
    element.srcdoc = wrapperDocument(mediaSources);
    element.onload = () => {
      element.contentWindow?.postMessage(launch, '*', [port2]);
      element.onload = () => onMessage({ kind: 'lost', navigated: false, active: false });
    };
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
    this.element.onload = null;
    this.element.remove();
    setTimeout(() => {
      this.#port.close();
      this.#leavePort?.close();
    }, GRACE_MS);
  }
}
