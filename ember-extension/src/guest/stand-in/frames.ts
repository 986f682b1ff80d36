// A frame that a script makes in order to draw in it becomes a plain box with a head and a body.
// No app can have a real one.

import { replaceMethod } from '../guards/primitives';

const FRAME_MARK = 'data-ember-frame';

const unloaded = new Set<HTMLElement>();

export function imitateFrames(): void {
  replaceMethod(Document.prototype, 'createElement', (create, self, name: unknown, options: unknown) =>
    String(name).toLowerCase() === 'iframe' ? imitation() : create(self, name, options),
  );
}

/** Fires `load` on each that has come into the document. */
export function loadFrames(): void {
  for (const frame of unloaded) {
    if (!frame.isConnected) continue;
    unloaded.delete(frame);
    const markup = frame.getAttribute('srcdoc') ?? (Reflect.get(frame, 'srcdoc') as string | undefined) ?? '';
    // The rest of its head would style or load things for the whole of this document.
    const [, content] = /<body[^>]*>([^]*)/i.exec(markup) ?? [];
    if (content) frame.lastElementChild?.insertAdjacentHTML('beforeend', content);
    frame.dispatchEvent(new Event('load'));
    // Scripts copy their styles into each frame, where they apply anyway.
    const own = new Set([...document.head.querySelectorAll('style')].map((style) => style.textContent));
    for (const style of frame.querySelectorAll('style')) if (own.has(style.textContent)) style.remove();
  }
}

function imitation(): HTMLElement {
  const box = (): HTMLElement => document.createElement('div');
  const [frame, head, body] = [box(), box(), box()];
  frame.setAttribute(FRAME_MARK, '');
  head.hidden = true;
  body.style.height = '100%';
  frame.append(head, body);
  const within = (owner: object, own: Record<string, unknown>): object =>
    new Proxy(own, {
      get(_, key) {
        const value: unknown = Reflect.get(key in own ? own : owner, key);
        const isMethod = typeof value === 'function' && !(key in own) && !Object.hasOwn(value, 'prototype');
        return isMethod ? (value as () => unknown).bind(owner) : value;
      },
    });
  const contentDocument = within(document, {
    head,
    body,
    documentElement: frame,
    querySelector: frame.querySelector.bind(frame),
    querySelectorAll: frame.querySelectorAll.bind(frame),
    getElementById: (id: string) => frame.querySelector(`#${CSS.escape(id)}`),
    open: () => body.replaceChildren(),
    write: (markup: string) => body.insertAdjacentHTML('beforeend', markup),
    close: () => undefined,
  });
  unloaded.add(frame);
  return Object.assign(frame, { contentDocument, contentWindow: within(window, { document: contentDocument }) });
}
