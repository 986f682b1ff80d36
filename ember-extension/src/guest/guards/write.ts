// Guards `document.write`.
//
// Its text joins other text in the parser, so cleaning each piece is not enough. A tag's name
// may be split over two calls. And while the app's own markup is being parsed, writing `<!--`
// changes what the rest of that markup means: a frame quoted in a later script comes to life.
// So that parser is never written to. The text is parsed by itself, and put after the script.

import { withNonces } from '../../frames/nonce';
import { guardedStart } from './foreign-code';
import { restoreListeners } from './listeners';
import { withoutFramesAndLinks } from './markup';
import { needsNonces } from './nonces';
import { exec, getterOf, replaceMethod, slice, text, uncurry } from './primitives';

const readyState = getterOf(Document.prototype, 'readyState');
const heldFor = uncurry(
  WeakMap.prototype.get as (this: WeakMap<Document, string>, key: Document) => string | undefined,
);
const hold = uncurry(
  WeakMap.prototype.set as (this: WeakMap<Document, string>, key: Document, value: string) => unknown,
);

const UNFINISHED_NAME = /<[^\t\n\f\r <>]*$/;
const VOID_NAMES = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/i;

export function guardWrite(): void {
  const held = new WeakMap<Document, string>();
  const unjudged = new WeakMap<Document, string>();
  let parsed = false;
  const isInFirstParse = (target: Document): boolean => {
    parsed ||= readyState(document) !== 'loading';
    return target === document && !parsed;
  };

  const nativeWrite = uncurry(Reflect.get(Document.prototype, 'write'));
  const write = (target: Document, pieces: unknown[], end: string): void => {
    let markup = '';
    for (let index = 0; index < pieces.length; index++) markup += text(pieces[index]);
    markup += end;
    if (isInFirstParse(target)) return writeAfterScript(markup);
    const { ready, rest } = guardedStart((heldFor(unjudged, target) ?? '') + markup);
    hold(unjudged, target, rest);
    markup = (heldFor(held, target) ?? '') + text(ready);
    const cut = exec(UNFINISHED_NAME, markup)?.index ?? markup.length;
    hold(held, target, slice(markup, cut));
    // A write may open the document anew, which an empty one does before any script can run.
    nativeWrite(target, '');
    restoreListeners();
    const piece = slice(markup, 0, cut);
    nativeWrite(target, withoutFramesAndLinks(needsNonces ? text(withNonces(piece)) : piece));
  };

  replaceMethod(Document.prototype, 'write', (_, self, ...pieces: unknown[]) => write(self, pieces, ''));
  replaceMethod(Document.prototype, 'writeln', (_, self, ...pieces: unknown[]) => write(self, pieces, '\n'));
  replaceMethod(Document.prototype, 'open', (open, self) => {
    if (!isInFirstParse(self)) open(self);
    restoreListeners();
    return self;
  });
}

// What follows inserts through guarded methods, and needs no care of its own.

let pending = '';
let depth = 0;
/** Marks where the running script's next piece goes. */
let cursor: Text | undefined;

function writeAfterScript(markup: string): void {
  if (!cursor) {
    cursor = new Text();
    const script = document.currentScript;
    if (script?.isConnected) script.after(cursor);
    else ((document.body as HTMLElement | null) ?? document.head).append(cursor);
    queueMicrotask(() => {
      flush();
      cursor?.remove();
      cursor = undefined;
    });
  }
  pending += markup;
  for (const [, closes, name = '', rest] of markup.matchAll(/<(\/?)([a-z][^\s/<>]*)([^<>]*)/gi)) {
    if (!VOID_NAMES.test(name) && !rest?.endsWith('/')) depth += closes ? -1 : 1;
  }
  // A script may look for what it has just written, so whole elements go in at once.
  if (depth <= 0 && markup.lastIndexOf('>') > markup.lastIndexOf('<')) flush();
}

function flush(): void {
  const markup = pending;
  pending = '';
  depth = 0;
  if (!markup || !cursor?.parentNode) return;
  const range = new Range();
  range.selectNode(cursor);
  if (cursor.parentNode !== document.head) return cursor.before(range.createContextualFragment(markup));

  // Content written in the head belongs in a body, which does not exist yet.
  const content = new Range().createContextualFragment(markup);
  cursor.before(...[...content.children].filter((element) => element.matches('script, style, basefont, title')));
  document.addEventListener('readystatechange', () => document.body.prepend(content), { once: true });
}
