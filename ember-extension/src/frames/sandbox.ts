// One wrapper frame in the page, and the port to it.
//
// The port is the app's capability. It is handed to this frame alone, and whatever arrives on
// it speaks for this app, whatever it claims. The page listens to no window messages at all.

import { WRAPPER_DOCUMENT } from './documents';
import type { FromWrapper, Launch, ToApp, ToWrapper } from './envelope';

export class Sandbox {
  readonly element = document.createElement('iframe');
  readonly #port: MessagePort;

  /** Put the element in its final place at once: moving a frame reloads it. */
  constructor(launch: Launch, hear: (message: FromWrapper) => void) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    port1.onmessage = ({ data }: MessageEvent<FromWrapper>) => hear(data);

    const { element } = this;
    element.setAttribute('sandbox', 'allow-scripts');
    element.allow = 'autoplay *';
    element.title = launch.title;
    element.srcdoc = WRAPPER_DOCUMENT;
    element.onload = () => {
      element.contentWindow?.postMessage(launch, '*', [port2]);
      element.onload = () => hear({ kind: 'lost', navigated: false });
    };
  }

  post(message: ToWrapper, transfer: Transferable[] = []): void {
    this.#port.postMessage(message, transfer);
  }

  tell(message: ToApp): void {
    this.post({ kind: 'app', message }, message.kind === 'resolve' && message.response ? [message.response.body] : []);
  }

  close(): void {
    this.#port.onmessage = this.element.onload = null;
    this.#port.close();
    this.element.remove();
  }
}
