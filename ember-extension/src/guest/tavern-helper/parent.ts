// A stand-in for `parent`, which under Tavern Helper is SillyTavern's own window.
//
// Its document is made here and holds two elements: the message box and the send button. They
// are real elements, so jQuery and hand-made events work on them as they are.

import { HOST_EVENTS } from '../../frames/tavern-helper-events';
import { phrase } from '../../phrase';
import { call, on } from '../channel';
import { report } from '../loader/errors';
import { afterScripts, draft, drafted, forgetDraft } from './slash';
import { miss, noteMissing, unavailable } from './unavailable';

/** The frame's own serve as well as the page's. So do constructors, and libraries such as `Vue`. */
const SHARED = `_ z toastr console setTimeout clearTimeout setInterval clearInterval requestAnimationFrame alert confirm
  getComputedStyle matchMedia innerWidth innerHeight navigator localStorage sessionStorage indexedDB`.split(/\s+/);
const SEARCHES = ['getElementById', 'querySelector', 'querySelectorAll', 'getElementsByClassName'];

type Query = (selector: unknown, context?: unknown) => unknown;

export function installParent(helperNames: string[]): void {
  const page = makeDocument();
  const members: Record<string, unknown> = { document: page, postMessage: () => miss('parent.postMessage') };
  const lazily = (name: string, get: () => unknown): void => {
    Object.defineProperty(members, name, { get, configurable: true });
  };
  const constructors = [...Object.getOwnPropertyNames(window), 'Vue', 'YAML'].filter((name) => /^[A-Z]/.test(name));
  for (const name of [...constructors, ...helperNames]) lazily(name, () => Reflect.get(window, name));
  for (const name of SHARED) {
    lazily(name, () => {
      const value: unknown = Reflect.get(window, name);
      return typeof value === 'function' && !('prototype' in value) ? (value as () => unknown).bind(window) : value;
    });
  }
  for (const name of ['$', 'jQuery']) {
    lazily(name, () => {
      const jQuery = Reflect.get(window, 'jQuery') as Query | undefined;
      return jQuery && new Proxy(jQuery, { apply: (_, __, [selector, context]) => jQuery(selector, context ?? page) });
    });
  }
  const parent = noteMissing('parent', members, {
    set(target, name, value: unknown) {
      report(unavailable(phrase`setting parent.${String(name)}`));
      return Reflect.defineProperty(target, name, { value, writable: true, configurable: true });
    },
  });
  Object.assign(members, { parent, top: parent, window: parent, self: parent });
  Object.defineProperty(window, 'parent', { value: parent, writable: true, configurable: true });
}

function makeDocument(): Document {
  const page = document.implementation.createHTMLDocument();
  const box = Object.assign(page.createElement('textarea'), { id: 'send_textarea' });
  const button = Object.assign(page.createElement('div'), { id: 'send_but' });
  page.body.append(box, button);
  watchComposer(box, button);

  for (const name of SEARCHES) {
    const search = Reflect.get(page, name) as (wanted: string) => unknown;
    Reflect.set(page, name, (wanted: string) => {
      const found = search.call(page, wanted) as { length?: number } | null;
      if (!found || found.length === 0) report(unavailable(`parent.document.${name}('${wanted}')`));
      return found;
    });
  }
  for (const name of ['body', 'head', 'cookie', 'addEventListener']) {
    Object.defineProperty(page, name, {
      get() {
        throw unavailable(`parent.document.${name}`);
      },
    });
  }
  return page;
}

function watchComposer(box: HTMLTextAreaElement, button: HTMLElement): void {
  const { prototype } = HTMLTextAreaElement;
  let justSent = false;
  const write = (text: string): void => {
    justSent &&= text === '';
    void draft(text);
  };
  Object.defineProperty(box, 'value', { get: () => drafted, set: (text: string | null) => write(String(text ?? '')) });
  // Code written for React goes past `value` to the prototype's setter, and then fires this.
  box.addEventListener('input', () => {
    const text = Reflect.get(prototype, 'value', box);
    Reflect.set(prototype, 'value', '', box);
    if (text !== '') write(text);
  });
  const send = (text: string): void => {
    // Careful code presses Enter and clicks the button too.
    if (text === '' && justSent) return;
    if (text === '') throw unavailable(phrase`sending the user's own draft with #send_but`);
    justSent = true;
    forgetDraft();
    void afterScripts().then(() => call({ kind: 'submit', args: { text, generate: true } }));
  };
  const press = (): void => {
    if (drafted !== '') send(drafted);
    // The text of a `/setinput` is known only when the host has read it.
    else void afterScripts().then(() => send(drafted));
  };
  button.addEventListener('click', press);
  box.addEventListener('keydown', ({ key, shiftKey }) => {
    if (key === 'Enter' && !shiftKey) press();
  });
  on('hostEvent', ({ name }) => {
    if (name === HOST_EVENTS.MESSAGE_SENT) forgetDraft();
  });
}
