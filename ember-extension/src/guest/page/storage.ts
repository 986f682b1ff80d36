// `localStorage`, `sessionStorage` and `document.cookie`, which throw in a frame without an origin.
//
// Reading must not wait, so the frame has a copy of its chat's storage. Changes go to the host,
// which keeps them and passes them on to the chat's other apps.

import type { Area } from '../../generated/protocol';
import { boot, on } from '../channel';
import { StorageOutbox } from './storage-outbox';

export function installStorage(): void {
  // An app whose source never mentions storage gets none of the chat's, and adds nothing to it.
  for (const area of ['local', 'session'] as const) {
    let storage: Storage | undefined;
    const items = new Items(boot.storage?.[area] ?? {});
    const get = (): Storage => (storage ??= imitate(area, items));
    Object.defineProperty(window, `${area}Storage`, { configurable: true, enumerable: true, get });

    on('storage', ({ area: changed, changes }) => {
      for (const { key, value } of changed === area && boot.storage ? changes : []) {
        const oldValue = key === null ? null : (items.values.get(key) ?? null);
        items.change(key, value);
        dispatchEvent(
          new StorageEvent('storage', { key, oldValue, newValue: value, url: location.href, storageArea: get() }),
        );
      }
    });
  }
  installStorageEvent();
  installCookies();
}

/** The browser's own takes no imitation for its `storageArea`. VueUse makes one at each write. */
function installStorageEvent(): void {
  window.StorageEvent = class extends StorageEvent {
    constructor(type: string, init?: StorageEventInit | null) {
      super(type, { ...init, storageArea: null });
      Object.defineProperty(this, 'storageArea', { value: init?.storageArea ?? null, enumerable: true });
    }
  };
}

class Items {
  readonly values = new Map<string, string>();
  size = 0;
  #keys: string[] | undefined;

  constructor(initial: Record<string, string | undefined>) {
    for (const [key, value] of Object.entries(initial)) this.change(key, value ?? null);
  }

  get keys(): string[] {
    return (this.#keys ??= [...this.values.keys()]);
  }

  growth(key: string, value: string | null): number {
    const weigh = (text: string | null | undefined): number =>
      typeof text === 'string' ? key.length + text.length : 0;
    return weigh(value) - weigh(this.values.get(key));
  }

  /** No `value` removes the key, and no `key` removes them all. */
  change(key: string | null, value: string | null): void {
    this.size = key === null ? 0 : this.size + this.growth(key, value);
    if (key === null || value === null || !this.values.has(key)) this.#keys = undefined;
    if (key === null) this.values.clear();
    else if (value === null) this.values.delete(key);
    else this.values.set(key, value);
  }
}

function imitate(area: Area, items: Items): Storage {
  const { values } = items;
  const outbox = new StorageOutbox(area);
  const change = (key: string | null, value: string | null): void => {
    if (key !== null && (values.get(key) ?? null) === value) return;
    if (key !== null && boot.storage && items.size + items.growth(key, value) > boot.storage.quota) {
      throw new DOMException(
        `The apps of one chat share ${boot.storage.quota} characters of ${area}Storage.`,
        'QuotaExceededError',
      );
    }
    const shrinks = key !== null && items.growth(key, value) < 0;
    items.change(key, value);
    if (boot.storage) outbox.add(key, value, shrinks);
  };

  const methods = {
    getItem: (key: unknown) => values.get(String(key)) ?? null,
    setItem: (key: unknown, value: unknown) => change(String(key), String(value)),
    removeItem: (key: unknown) => change(String(key), null),
    clear: () => change(null, null),
    key: (index: number) => items.keys[index] ?? null,
    get length() {
      return values.size;
    },
  };
  // Hidden from `for…in`, and called as `instanceof Storage` expects.
  const descriptors = Object.entries(Object.getOwnPropertyDescriptors(methods)).map(([name, found]) => [
    name,
    { ...found, enumerable: false },
  ]);
  const prototype = Object.create(
    Storage.prototype,
    Object.fromEntries(descriptors) as PropertyDescriptorMap,
  ) as object;
  const isItem = (key: string | symbol): key is string => typeof key === 'string' && values.has(key);

  return new Proxy(Object.create(prototype) as Storage, {
    get: (target, key) => (key in target || !isItem(key) ? (Reflect.get(target, key) as unknown) : values.get(key)),
    set(_, key, value) {
      methods.setItem(key, value);
      return true;
    },
    deleteProperty(_, key) {
      methods.removeItem(key);
      return true;
    },
    has: (target, key) => isItem(key) || key in target,
    ownKeys: () => items.keys,
    getOwnPropertyDescriptor: (_, key) =>
      isItem(key) ? { value: values.get(key), writable: true, enumerable: true, configurable: true } : undefined,
  });
}

/** Cookies last as long as the frame, and are never sent. */
function installCookies(): void {
  const jar = new Map<string, { value: string; expires: number }>();
  Object.defineProperty(Document.prototype, 'cookie', {
    configurable: true,
    get() {
      const live = [...jar].filter(([, { expires }]) => expires > Date.now());
      return live.map(([name, { value }]) => (name ? `${name}=${value}` : value)).join('; ');
    },
    set(cookie: unknown) {
      const [, name = '', value = '', options = ''] = /^(?:([^=;]*)=)?([^;]*)(.*)/s.exec(String(cookie)) ?? [];
      const age = /;\s*max-age=(-?\d+)/i.exec(options)?.[1];
      const expires = age
        ? Date.now() + Number(age) * 1000
        : Date.parse(/;\s*expires=([^;]*)/i.exec(options)?.[1] ?? '');
      jar.set(name.trim(), { value: value.trim(), expires: Number.isNaN(expires) ? Infinity : expires });
    },
  });
}
