// The model of a test: it says what was queued, and remembers what it was asked.

import { startModel } from '../../scripts/lib/model.mjs';
import { within } from './wait.mjs';

export class ScriptedModel {
  /** The body of each request, oldest first. The prompt is its `messages`. */
  requests = [];
  #queue = [];
  #releases = [];
  #server;

  async start() {
    this.#server = await startModel((body) => {
      this.requests.push(body);
      return this.#queue.shift() ?? { text: 'The story goes on.' };
    });
    this.url = this.#server.url;
  }

  /**
   * Queues a reply. Options: `chunkSize`, `delay`, `reasoning`, `status`, `holdAt` and `failAt`.
   * The last two are a count of characters, or a piece of the text to stop after.
   * With `holdAt`, `held` resolves when the stream is there, and `release()` lets it go on.
   */
  reply(text, { holdAt, failAt, ...options } = {}) {
    let arrive, release;
    const held = new Promise((resolve) => (arrive = resolve));
    const released = new Promise((resolve) => (release = resolve));
    const wait = () => {
      arrive();
      return released;
    };
    const pause = holdAt === undefined ? undefined : { at: offsetIn(text, holdAt), wait };
    this.#queue.push({ text, ...options, pause, failAt: offsetIn(text, failAt) });
    this.#releases.push(release);
    return {
      get held() {
        return within(held, `a request that gets the reply ${JSON.stringify(text.slice(0, 40))}`);
      },
      release,
    };
  }

  /** The messages of the latest request, as `{role, content}`. */
  get lastPrompt() {
    return this.requests.at(-1)?.messages;
  }

  reset() {
    for (const release of this.#releases.splice(0)) release();
    this.#queue = [];
    this.requests.length = 0;
  }

  stop() {
    this.reset();
    this.#server?.stop();
  }
}

function offsetIn(text, point) {
  if (typeof point !== 'string') return point;
  if (!text.includes(point)) throw new Error(`The reply does not contain ${JSON.stringify(point)}`);
  return text.indexOf(point) + point.length;
}
