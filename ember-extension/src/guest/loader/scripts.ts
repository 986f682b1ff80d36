// Runs the author's classic scripts, each in the place of the stub that stands for it.

import type { PageScript } from '../../generated/protocol';
import { boot } from '../channel';
import { APP_URL, report } from './errors';
import { withEventsHeld } from './events';
import { adaptJQuery } from './jquery';
import { share, shareStatement } from './names';
import { namedAsOutside } from './outside';

/** What the wrapped script that has just started will finish with. */
let running: Promise<unknown> | undefined;

/** Resolves when all the scripts have run to their end. */
export function installScripts(): Promise<void> {
  const waiting: [PageScript, Element][] = [];
  const stubs = {
    script(index: number): void {
      const script = boot.page.scripts[index];
      const stub = document.currentScript ?? document.createElement('script');
      if (script?.deferred && document.readyState === 'loading') waiting.push([script, stub]);
      else if (script) void run(script, stub);
    },
    text(index: number): void {
      const stub = document.currentScript;
      stub?.previousElementSibling?.replaceChildren(boot.page.texts[index] ?? '');
      stub?.remove();
    },
    start(body: () => Promise<unknown>): void {
      running = body.call(window).catch(report);
    },
    share,
  };
  Object.defineProperty(window, '__ember', { value: Object.freeze(stubs) });

  return new Promise((resolve) => {
    // The markup is complete, and neither modules nor `DOMContentLoaded` have had their turn.
    document.addEventListener(
      'readystatechange',
      () => {
        resolve(runInOrder(waiting));
      },
      { once: true },
    );
  });
}

async function runInOrder(scripts: [PageScript, Element][]): Promise<void> {
  let late = false;
  for (const [script, stub] of scripts) {
    const start = (): Promise<unknown> | undefined => withWriteAfter(stub, () => run(script, stub));
    const finished = late ? startLate(start) : start();
    if (finished) {
      late = true;
      await finished;
    }
  }
}

/** A script that waited for an earlier one still gets the events that have passed meanwhile. */
function startLate<Result>(start: () => Result): Result {
  const passed = document.readyState === 'complete' ? ['DOMContentLoaded', 'load'] : [];
  const { result, release } = withEventsHeld(passed, start);
  release();
  return result;
}

/** Once parsing is over, `document.write` would erase the page instead of adding to it. */
function withWriteAfter<Result>(stub: Element, start: () => Result): Result {
  const { parentElement, nextSibling } = stub;
  let written = '';
  const write = (...parts: string[]): void => {
    written += parts.join('');
  };
  const writers = {
    write,
    writeln: (...parts: string[]) => {
      write(...parts, '\n');
    },
  };
  const before = Object.getOwnPropertyDescriptors(document);
  for (const [name, value] of Object.entries(writers))
    Reflect.defineProperty(document, name, { configurable: true, value });
  const result = start();
  for (const name of Object.keys(writers)) {
    const own = before[name];
    if (own) Reflect.defineProperty(document, name, own);
    else Reflect.deleteProperty(document, name);
  }
  if (written && parentElement) {
    const holder = document.createElement('template');
    holder.innerHTML = written;
    parentElement.insertBefore(holder.content, nextSibling?.parentNode === parentElement ? nextSibling : null);
  }
  return result;
}

/** Returns a promise only for a script that may still be running. */
function run(script: PageScript, stub: Element): Promise<unknown> | undefined {
  const element = document.createElement('script');
  for (const attribute of stub.attributes) element.setAttributeNode(attribute.cloneNode() as Attr);
  const { wrap, code } = script;
  const opening =
    wrap && `__ember.start(async function(){${wrap.strict ? '"use strict";' : ''}${shareStatement(wrap)};`;
  element.text = atSourceLine(script, opening ? `${opening}${code}\n})` : code);
  // An earlier script may have emptied the place, and a page would still run this one.
  if (stub.isConnected) stub.replaceWith(element);
  else document.head.append(element);
  // The code would otherwise be part of its parent's `textContent`.
  element.text = '';
  if (script.address !== null) {
    // It may have brought a jQuery of its own.
    adaptJQuery();
    element.dispatchEvent(new Event('load'));
  }
  const finished = running;
  running = undefined;
  return finished;
}

/** Puts code on the lines that it has in the source, under the name that error reports look for. */
export function atSourceLine({ line, address }: PageScript, code: string): string {
  const placed = '\n'.repeat(line - 1) + code;
  return address === null ? `${placed}\n//# sourceURL=${APP_URL}` : namedAsOutside(placed, address);
}
