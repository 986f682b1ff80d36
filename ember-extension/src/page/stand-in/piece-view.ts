// One piece in the page. It has a frame for as long as it is near the viewport.

import frameScript from 'ember:piece-frame';

import { Sandbox } from '../../frames/sandbox';
import type { FromPieceFrame, PieceEvent, ShownNode, ToPieceFrame } from '../../frames/stand-in-envelope';
import { chatElement } from '../../host/api/context';
import { keepingEnd } from '../../host/page/scroll';
import { fontsOf, themeAt } from '../../host/page/theme';
import { h } from '../../ui/dom';
import { HEAD } from '../../wrapper/document';

export type Look = Extract<ToPieceFrame, { kind: 'pieceLook' }>;

interface Listener {
  /** `isPress` says that the user has really just clicked or typed there. */
  onEvent(event: PieceEvent<string>, isPress: boolean): void;
  onDrawn(): void;
}

const MAX_MESSAGE = 1_000_000;
const MAX_HEIGHT_PX = 20_000;
/** After this script has run, no other can. */
const DOCUMENT = `${HEAD}<script>${frameScript}</script><meta http-equiv="Content-Security-Policy" content="script-src 'none'"><body>`;

export class PieceView {
  readonly element = h('div', { class: 'ember-piece' });
  /** It has shown its nodes at least once. */
  isDrawn = false;
  readonly #root = this.element.attachShadow({ mode: 'open' });
  readonly #title: string;
  readonly #listener: Listener;
  readonly #nearness: IntersectionObserver;
  #sandbox: Sandbox | undefined;
  #content: { look: Look; nodes: ShownNode[] } | undefined;
  #toldLook: Look | undefined;

  constructor(title: string, isInChat: boolean, listener: Listener) {
    this.#title = title;
    this.#listener = listener;
    this.#nearness = new IntersectionObserver(
      (entries) => (entries.at(-1)?.isIntersecting ? this.#mount() : this.#unmount()),
      isInChat ? { root: chatElement(), rootMargin: '600px 0px' } : {},
    );
    this.#nearness.observe(this.element);
  }

  show(look: Look, nodes: ShownNode[]): void {
    this.#content = { look, nodes };
    this.#tell();
  }

  remove(): void {
    this.#nearness.disconnect();
    this.#unmount();
    this.element.remove();
  }

  #mount(): void {
    if (this.#sandbox) return;
    let gesture = 0;
    const launch = { document: DOCUMENT, title: this.#title, maxMessage: MAX_MESSAGE, dialogs: false };
    const sandbox = (this.#sandbox = new Sandbox(launch, (heard) => {
      if (sandbox !== this.#sandbox) return;
      // The host has moved the message.
      if (heard.kind === 'lost') return (this.#unmount(), this.#mount());
      if (heard.kind !== 'app' || heard.message.kind !== 'notice' || heard.message.text.length > MAX_MESSAGE) return;
      const message = JSON.parse(heard.message.text) as FromPieceFrame;
      if (message.kind === 'height') return this.#resize(message.height);
      this.#listener.onEvent(message.event, heard.active && heard.message.gesture > gesture);
      gesture = heard.message.gesture;
    }));
    sandbox.element.style.cssText = 'display:block;width:100%;height:100%;border:0;color-scheme:light';
    this.#root.append(sandbox.element);
    this.#tell();
    void fontsOf(themeAt(this.element, false)).then((fonts) => tell(sandbox, { kind: 'pieceFonts', fonts }));
  }

  #unmount(): void {
    this.#sandbox?.close();
    this.#sandbox = this.#toldLook = undefined;
  }

  #tell(): void {
    if (!this.#sandbox || !this.#content) return;
    const { look, nodes } = this.#content;
    if (look !== this.#toldLook) tell(this.#sandbox, look);
    this.#toldLook = look;
    tell(this.#sandbox, { kind: 'pieceNodes', nodes });
  }

  #resize(height: number): void {
    keepingEnd(() => {
      this.element.style.height = `${Math.min(height, MAX_HEIGHT_PX)}px`;
      if (this.isDrawn) return;
      this.isDrawn = true;
      this.#listener.onDrawn();
    }, [this.element]);
  }
}

function tell(sandbox: Sandbox, message: ToPieceFrame): void {
  sandbox.post({ kind: 'app', message });
}
