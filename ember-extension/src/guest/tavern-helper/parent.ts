// A stand-in for `parent`, which under Tavern Helper is SillyTavern's own window.
//
// What is set on it is shared among the parts of the app's card. Its document is the frame's own
// for a script with a stand-in for the page, and for any other app holds only the message box.

import { boot, notify } from '../channel';
import { addComposer, watchSwipeArrows } from './composer';
import { emitToCard, WITH_RESULT } from './events';
import { subscribe } from './listeners';
import {
  describe,
  hasShared,
  onShared,
  readShared,
  revive,
  sharedNames,
  watchSharedValues,
  writeShared,
} from './shared-values';
import { miss, noteMissing, unavailable } from './unavailable';

/** The frame's own serve as well as the page's. So do constructors and libraries. */
const OWN = `console setTimeout clearTimeout setInterval clearInterval requestAnimationFrame
  cancelAnimationFrame requestIdleCallback queueMicrotask alert confirm getComputedStyle getSelection matchMedia
  innerWidth innerHeight visualViewport devicePixelRatio screen scrollX scrollY navigator performance localStorage
  sessionStorage indexedDB addEventListener removeEventListener`.split(/\s+/);
const LIBRARIES = ['_', 'z', 'toastr', 'showdown', 'Vue', 'YAML'];
const SEARCHES = ['getElementById', 'querySelector', 'querySelectorAll', 'getElementsByClassName'];
const CARD_EVENT = `${WITH_RESULT}dispatch`;

type Query = (selector: unknown, context?: unknown) => unknown;

let hasAsked = false;

/** For a script whose source did not show that it wants the page. It starts again with the answer. */
export function askForStandIn(): void {
  if (boot.script && !hasAsked) notify({ kind: 'lacks', permission: 'host.page' });
  hasAsked = true;
}

export function installParent(helperNames: string[]): void {
  const page = boot.standIn ? document : makeDocument();
  const members: Record<string, unknown> = {
    document: page,
    postMessage: () => miss('parent.postMessage'),
    dispatchEvent: dispatchInCard,
  };
  const lazily = (name: string, get: () => unknown): void => {
    Object.defineProperty(members, name, { get, configurable: true });
  };
  const constructors = Object.getOwnPropertyNames(window).filter((name) => /^[A-Z]/.test(name));
  for (const name of [...constructors, ...LIBRARIES, ...helperNames]) lazily(name, () => Reflect.get(window, name));
  for (const name of OWN) {
    lazily(name, () => {
      const value: unknown = Reflect.get(window, name);
      return typeof value === 'function' ? (value as () => unknown).bind(window) : value;
    });
  }
  for (const name of ['$', 'jQuery']) {
    lazily(name, () => {
      const jQuery = Reflect.get(window, 'jQuery') as Query | undefined;
      return jQuery && new Proxy(jQuery, { apply: (_, __, [selector, context]) => jQuery(selector, context ?? page) });
    });
  }
  const parent = withSharedValues(members);
  Object.assign(members, { parent, top: parent, window: parent, self: parent });
  Object.defineProperty(window, 'parent', { value: parent, writable: true, configurable: true });
  subscribe({
    name: CARD_EVENT,
    listener: (type, detail) => void dispatchEvent(new CustomEvent(String(type), { detail: revive(detail) })),
    once: false,
  });
  if (boot.standIn) showInOwnWindow();
}

/** What stands for the host's own is changed for this frame alone. */
function withSharedValues(members: Record<string, unknown>): object {
  watchSharedValues();
  const own = noteMissing('parent', members);
  const isShared = (key: string | symbol): key is string => typeof key === 'string' && !(key in members);
  const set = (key: string | symbol, value: unknown): boolean => {
    if (!isShared(key)) return Reflect.defineProperty(members, key, { value, writable: true, configurable: true });
    writeShared(key, value);
    return true;
  };
  return new Proxy(
    {},
    {
      get: (_, key): unknown => (isShared(key) && hasShared(key) ? readShared(key) : Reflect.get(own, key)),
      has: (_, key) => (isShared(key) ? hasShared(key) : key in members),
      set: (_, key, value) => set(key, value),
      deleteProperty: (_, key) => set(key, undefined),
      defineProperty: (_, key, given) => set(key, 'value' in given ? given.value : given.get?.()),
      ownKeys: sharedNames,
      getOwnPropertyDescriptor: (_, key) =>
        isShared(key) && hasShared(key)
          ? { value: readShared(key), writable: true, enumerable: true, configurable: true }
          : undefined,
    },
  );
}

/** Scripts also reach the page's window as `parent.document.defaultView`, which here is their own. */
function showInOwnWindow(): void {
  const show = (name: string): void => {
    if (name in window) return;
    const set = (value: unknown): void => writeShared(name, value);
    Object.defineProperty(window, name, { configurable: true, get: () => readShared(name), set });
  };
  sharedNames().forEach(show);
  onShared(show);
}

function dispatchInCard(event: Event): boolean {
  if (event instanceof CustomEvent) void emitToCard(CARD_EVENT, [event.type, describe(event.detail)]);
  return dispatchEvent(event);
}

function makeDocument(): Document {
  const page = document.implementation.createHTMLDocument();
  addComposer(page.body);
  const row = page.body.appendChild(Object.assign(page.createElement('div'), { className: 'last_mes' }));
  for (const className of ['swipe_left', 'swipe_right'])
    row.append(Object.assign(page.createElement('div'), { className }));
  watchSwipeArrows(row);

  for (const name of SEARCHES) {
    const search = Reflect.get(page, name) as (wanted: string) => unknown;
    Reflect.set(page, name, (wanted: string) => {
      const found = search.call(page, wanted) as { length?: number } | null;
      if (!found || found.length === 0) miss(`parent.document.${name}('${wanted}')`);
      return found;
    });
  }
  // What an app adds there would be lost without a word.
  for (const name of ['body', 'cookie']) {
    Object.defineProperty(page, name, {
      get() {
        if (name === 'body') askForStandIn();
        throw unavailable(`parent.document.${name}`);
      },
    });
  }
  return page;
}
