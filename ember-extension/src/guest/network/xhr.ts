// `XMLHttpRequest`, on top of the brokered `fetch`.

import { brokeredFetch } from './fetch';

const STATES = { UNSENT: 0, OPENED: 1, HEADERS_RECEIVED: 2, LOADING: 3, DONE: 4 };
const PROGRESS_EVENTS = ['loadstart', 'progress', 'load', 'error', 'abort', 'timeout', 'loadend'];

/** A target that also calls its `on…` properties. */
class Handlers extends EventTarget {
  constructor(types: string[]) {
    super();
    for (const type of types) {
      Reflect.set(this, `on${type}`, null);
      this.addEventListener(type, (event) => {
        const handler: unknown = Reflect.get(this, `on${type}`);
        if (typeof handler === 'function') handler.call(this, event);
      });
    }
  }
}

function progress(target: EventTarget, types: string[], size = 0): void {
  for (const type of types)
    target.dispatchEvent(new ProgressEvent(type, { lengthComputable: size > 0, loaded: size, total: size }));
}

export class BrokeredXhr extends Handlers {
  readyState = STATES.UNSENT;
  responseType: XMLHttpRequestResponseType = '';
  timeout = 0;
  /** Has no effect: requests never carry credentials. */
  withCredentials = false;
  readonly upload = new Handlers(PROGRESS_EVENTS);

  #request = { method: 'GET', url: '', headers: new Headers() };
  /** Present from `send` until the request ends. */
  #running: AbortController | undefined;
  #head: Response | undefined;
  #bytes: ArrayBuffer | undefined;
  #value: unknown;
  #typeOverride: string | undefined;

  constructor() {
    super([...PROGRESS_EVENTS, 'readystatechange']);
  }

  open(method: string, url: string | URL, ...rest: unknown[]): void {
    if (rest.length > 0 && !rest[0]) {
      throw new DOMException(
        'A synchronous XMLHttpRequest cannot go through the broker; make it asynchronous.',
        'InvalidAccessError',
      );
    }
    this.#forget();
    this.#request = { method: method.toUpperCase(), url: String(url), headers: new Headers() };
    this.#enter(STATES.OPENED);
  }

  setRequestHeader(name: string, value: string): void {
    this.#expectOpened();
    this.#request.headers.append(name, value);
  }

  overrideMimeType(type: string): void {
    this.#typeOverride = type;
  }

  send(body: BodyInit | Document | null = null): void {
    this.#expectOpened();
    const { method, url, headers } = this.#request;
    const content = body instanceof Document ? new XMLSerializer().serializeToString(body) : body;
    const init = { method, headers, body: method === 'GET' || method === 'HEAD' ? null : content };
    const running = (this.#running = new AbortController());
    // Any handler may abort or reopen the request, so each step checks that it is still wanted.
    const current = (): boolean => this.#running === running;
    if (this.timeout > 0) setTimeout(() => current() && this.#fail('timeout'), this.timeout);
    progress(this, ['loadstart']);
    if (init.body !== null) progress(this.upload, ['loadstart']);

    const receive = async (): Promise<void> => {
      const head = await brokeredFetch(url, { ...init, signal: running.signal });
      const bytes = await head.arrayBuffer();
      if (current() && init.body !== null) {
        progress(this.upload, ['progress', 'load', 'loadend'], (await new Response(init.body).blob()).size);
      }
      if (!current()) return;
      this.#head = head;
      this.#enter(STATES.HEADERS_RECEIVED);
      if (!current()) return;
      this.#bytes = bytes;
      if (bytes.byteLength > 0) this.#enter(STATES.LOADING);
      if (current()) progress(this, ['progress'], bytes.byteLength);
      if (!current()) return;
      this.#running = undefined;
      this.#enter(STATES.DONE);
      progress(this, ['load', 'loadend'], bytes.byteLength);
    };
    receive().catch((reason: unknown) => {
      if (!current()) return;
      // An error event has no room for the cause.
      console.warn(`XMLHttpRequest to ${url} failed: ${(reason as Error).message}`);
      this.#fail('error');
    });
  }

  abort(): void {
    if (this.#running) this.#fail('abort');
    if (this.readyState !== STATES.DONE) return;
    this.#forget();
    this.readyState = STATES.UNSENT;
  }

  get status(): number {
    return this.#head?.status ?? 0;
  }

  get statusText(): string {
    return this.#head?.statusText ?? '';
  }

  get responseURL(): string {
    return this.#head?.url ?? '';
  }

  getResponseHeader(name: string): string | null {
    return this.#head?.headers.get(name) ?? null;
  }

  getAllResponseHeaders(): string {
    return [...(this.#head?.headers ?? [])].map(([name, value]) => `${name}: ${value}\r\n`).join('');
  }

  get response(): unknown {
    if (this.responseType === '' || this.responseType === 'text') return this.responseText;
    if (this.readyState !== STATES.DONE || !this.#bytes) return null;
    return (this.#value ??= this.#decode(this.#bytes));
  }

  get responseText(): string {
    return this.#bytes ? new TextDecoder(this.#charset()).decode(this.#bytes) : '';
  }

  get responseXML(): unknown {
    if (this.responseType === 'document') return this.response;
    return this.responseType === '' && this.readyState === STATES.DONE ? this.#document() : null;
  }

  #decode(bytes: ArrayBuffer): unknown {
    if (this.responseType === 'arraybuffer') return bytes;
    if (this.responseType === 'blob') return new Blob([bytes], { type: this.#type() });
    if (this.responseType === 'document') return this.#document();
    try {
      return JSON.parse(new TextDecoder().decode(bytes));
    } catch {
      return null;
    }
  }

  #document(): Document | null {
    const parse = (type: DOMParserSupportedType): Document => new DOMParser().parseFromString(this.responseText, type);
    if (this.responseType === 'document' && /^text\/html/i.test(this.#type())) return parse('text/html');
    const parsed = /[/+]xml\b/i.test(this.#type()) ? parse('application/xml') : null;
    return parsed?.querySelector('parsererror') ? null : parsed;
  }

  #type(): string {
    return this.#typeOverride ?? this.getResponseHeader('content-type') ?? '';
  }

  #charset(): string {
    try {
      return new TextDecoder(/charset="?([\w-]+)/i.exec(this.#type())?.[1]).encoding;
    } catch {
      return 'utf-8';
    }
  }

  #expectOpened(): void {
    if (this.readyState !== STATES.OPENED || this.#running)
      throw new DOMException('The request must be opened and not yet sent.', 'InvalidStateError');
  }

  #enter(state: number): void {
    this.readyState = state;
    this.dispatchEvent(new Event('readystatechange'));
  }

  #forget(): void {
    this.#running?.abort();
    this.#running = this.#head = this.#bytes = this.#value = undefined;
  }

  #fail(type: string): void {
    this.#forget();
    this.#enter(STATES.DONE);
    progress(this, [type, 'loadend']);
  }
}

Object.assign(BrokeredXhr, STATES);
Object.assign(BrokeredXhr.prototype, STATES);
