// Makes jQuery's ways of fetching code and running it in one call use the kept copies.
//
// The reader allows an app to contact a site, not to run what the site sends. A script that
// jQuery loads by its address meets the frame's policy; these ways would go through the broker.

import type { Translatable } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import { asLack, reportWords } from './errors';
import { loadableAt, notInSource } from './outside';
import { mayCatch, tellOfCaught } from './refused-scripts';

interface AjaxOptions {
  url: string;
  dataTypes: string[];
  error?: unknown;
  contents: Record<string, RegExp | false>;
  converters: Record<string, unknown>;
}

type Thenable = Record<string, (...handlers: unknown[]) => unknown>;

interface Selection extends Iterable<Element> {
  empty(): unknown;
}

interface JQuery {
  fn: { load: (this: Selection, ...args: unknown[]) => unknown };
  ajaxPrefilter(filter: (options: AjaxOptions, given: unknown, request: Thenable) => void): void;
}

const SCRIPT_TYPE = /\b(?:java|ecma)script\b/i;

/** The methods of a jQuery promise that take a handler for its failure, with that argument's position. */
const ON_FAILURE = { fail: 0, catch: 0, then: 1, pipe: 1 };

const isOutside = (address: string): boolean => !/^\s*(blob|data):/i.test(address);

let adapted: JQuery | undefined;

/** Does nothing without a jQuery, or for one that it has seen. */
export function adaptJQuery(): void {
  const jQuery = Reflect.get(window, 'jQuery') as JQuery | undefined;
  if (!jQuery || jQuery === adapted || !('ajaxPrefilter' in jQuery)) return;
  adapted = jQuery;
  const { load } = jQuery.fn;
  jQuery.fn.load = function (address, ...rest) {
    if (typeof address !== 'string' || !isOutside(address)) return load.call(this, address, ...rest);
    loadPage(this, address, rest);
    return this;
  };

  jQuery.ajaxPrefilter(({ url, dataTypes, contents, converters, error }, _, request) => {
    if (!isOutside(url)) return;
    let hasHandler = error !== undefined;
    watchForHandler(request, () => (hasHandler = true));
    const isCaught = (words: Translatable): boolean => {
      // `await` counts as a handler, and throws the request.
      asLack(request, words);
      return hasHandler;
    };
    if (dataTypes.includes('script')) mayCatch(url, isCaught);
    contents['script'] = SCRIPT_TYPE;
    converters['text script'] = () => {
      const words = phrase`${notInSource(url)} To read it as data, give a dataType.`;
      if (isCaught(words)) tellOfCaught(words);
      else reportWords(words, null, true);
      throw new Failure(words);
    };
  });
}

/** Also in the promises that follow from it. */
function watchForHandler(promise: Thenable, found: () => void): void {
  for (const [name, position] of Object.entries(ON_FAILURE)) {
    const method = promise[name];
    promise[name] = function (...handlers) {
      const next = method?.apply(this, handlers);
      if (handlers[position]) found();
      else if (next !== this) watchForHandler(next as Thenable, found);
      return next;
    };
  }
}

function loadPage(targets: Selection, written: string, rest: unknown[]): void {
  const [, address = '', selector = ''] = /^\s*(\S*)\s*(.*)/s.exec(written) ?? [];
  const page = loadableAt(address, true);
  const obstacle = page ? page.obstacle : notInSource(address);
  const text = page?.text ?? '';
  const done = rest.find((argument) => typeof argument === 'function');
  const finish = (): void => {
    if (obstacle !== null) reportWords(obstacle);
    else targets.empty();
    for (const target of targets) {
      if (obstacle === null) insert(target, text, selector);
      const [status, word] = obstacle === null ? [200, 'success'] : [0, 'error'];
      done?.call(target, text, word, { status, statusText: word, responseText: text });
    }
  };
  // As a response would, it comes after the caller and the rest of the markup.
  if (document.readyState !== 'loading') queueMicrotask(finish);
  else document.addEventListener('DOMContentLoaded', finish, { once: true });
}

/** With a selector, jQuery takes only the matching elements, and runs no scripts. */
function insert(target: Element, markup: string, selector: string): void {
  const range = new Range();
  range.selectNodeContents(target);
  const content = range.createContextualFragment(markup);
  if (selector === '') return target.append(content);
  for (const script of content.querySelectorAll('script')) script.remove();
  target.append(...content.querySelectorAll(selector));
}
