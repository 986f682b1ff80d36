// Guards every call that turns text into elements.

import { guarded, removeForeignCode } from './foreign-code';
import { FRAME_NAMES } from './markup';
import {
  HTML_NAMESPACE,
  getterOf,
  lengthOf,
  localName,
  lowerCase,
  namespaceOf,
  remove,
  replaceAccessor,
  replaceMethod,
  text,
  uncurry,
} from './primitives';

type Query<This> = (this: This, selector: string) => NodeListOf<Element>;

const inDocument = uncurry(Document.prototype.querySelectorAll as Query<Document>);
const inFragment = uncurry(DocumentFragment.prototype.querySelectorAll as Query<DocumentFragment>);
const contentOf = getterOf(HTMLTemplateElement.prototype, 'content');
const FRAMES_AND_LINKS = `${FRAME_NAMES.join()},link,meta,template`;

const clean = (markup: unknown): string => guarded(text(markup));

export function guardParsing(trust: (markup: string) => unknown): void {
  for (const owner of [Element.prototype, ShadowRoot.prototype]) {
    for (const name of ['innerHTML', 'outerHTML']) {
      replaceAccessor(owner, name, { set: (set, self, markup) => set(self, markup === null ? '' : clean(markup)) });
    }
  }
  const takeMarkupFirst: [object, string[]][] = [
    [Element.prototype, ['setHTML', 'setHTMLUnsafe']],
    [ShadowRoot.prototype, ['setHTML', 'setHTMLUnsafe']],
    [Document, ['parseHTML', 'parseHTMLUnsafe']],
    [Range.prototype, ['createContextualFragment']],
  ];
  for (const [owner, names] of takeMarkupFirst) {
    for (const name of names) {
      replaceMethod(owner, name, (parse, self, markup: unknown, options: unknown) =>
        parse(self, clean(markup), options),
      );
    }
  }
  replaceMethod(Element.prototype, 'insertAdjacentHTML', (insert, self, where: unknown, markup: unknown) =>
    insert(self, where, clean(markup)),
  );
  replaceMethod(Document.prototype, 'execCommand', (run, self, command: unknown, ui: unknown, value: unknown = '') => {
    const name = text(command);
    return run(self, name, ui, lowerCase(name) === 'inserthtml' ? clean(value) : value);
  });

  // XML can spell a tag through an entity, and a feed's `<link>` is data. So the tree is cleaned,
  // which is safe because a parsed document loads nothing until its nodes are moved.
  replaceMethod(DOMParser.prototype, 'parseFromString', (parse, self, markup: unknown, type: unknown) => {
    const kind = text(type);
    if (kind === 'text/html') return parse(self, clean(markup), kind);
    const parsed = parse(self, trust(text(markup)), kind) as Document;
    removeFramesAndLinks(inDocument(parsed, FRAMES_AND_LINKS));
    removeForeignCode(parsed);
    return parsed;
  });

  // A transform makes any element without ever naming it.
  Reflect.deleteProperty(window, 'XSLTProcessor');
}

function removeFramesAndLinks(found: NodeListOf<Element>): void {
  for (let index = 0; index < lengthOf(found); index++) {
    const element = found[index] as Element;
    if (namespaceOf(element) !== HTML_NAMESPACE) continue;
    if (localName(element) === 'template')
      removeFramesAndLinks(inFragment(contentOf(element as HTMLTemplateElement), FRAMES_AND_LINKS));
    else remove(element);
  }
}
