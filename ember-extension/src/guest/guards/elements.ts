// Keeps scripts from making a frame, giving a `link` an address, or giving a `meta` an effect.
//
// A link without an `href` attribute connects nowhere, whatever its `rel`. Guarding the few ways
// of adding that attribute is simpler than guarding the many ways of changing `rel`. The same goes
// for `http-equiv`, which can navigate, or add a policy under which WebKit forgets ours for `import()`.

import { phrase } from '../../phrase';
import { log } from '../console';
import { FRAME_NAMES } from './markup';
import {
  HTML_NAMESPACE,
  exec,
  getterOf,
  lengthOf,
  localName,
  remove,
  replaceAccessor,
  replaceMethod,
  text,
  uncurry,
} from './primitives';

/** Where a link's address is kept instead. */
export const LINK_ADDRESS = 'data-ember-href';

const FRAME = new RegExp(`(?:^|:)(?:${FRAME_NAMES.join('|')})$`, 'i');
const HREF = /^href$/i;
const HTTP_EQUIV = /^http-equiv$/i;
const META_EFFECT = 'data-ember-http-equiv';

const setAttribute = uncurry(Element.prototype.setAttribute);
const attributeName = getterOf(Attr.prototype, 'localName');

/** The harmless name under which an attribute is kept, if it needs one. */
function safeName(element: Element, name: string): string | undefined {
  if (exec(HREF, name)) return localName(element) === 'link' ? LINK_ADDRESS : undefined;
  return exec(HTTP_EQUIV, name) && localName(element) === 'meta' ? META_EFFECT : undefined;
}

export function guardElements(): void {
  guardCreation();
  guardAttributes();
  removeLateFrames();
}

function guardCreation(): void {
  const allowed = (name: unknown): string => {
    const wanted = text(name);
    if (!exec(FRAME, wanted)) return wanted;
    log('warn', phrase`An app cannot hold a frame of its own, so its <${wanted}> stays empty.`);
    return 'noembed';
  };
  replaceMethod(Document.prototype, 'createElement', (create, self, name: unknown, options: unknown) =>
    create(self, allowed(name), options),
  );
  replaceMethod(
    Document.prototype,
    'createElementNS',
    (create, self, namespace: unknown, name: unknown, options: unknown) => {
      const space = text(namespace ?? '');
      return create(self, space, space === HTML_NAMESPACE ? allowed(name) : name, options);
    },
  );
  replaceMethod(
    DOMImplementation.prototype,
    'createDocument',
    (create, self, namespace: unknown, name: unknown, doctype: unknown) => {
      const space = text(namespace ?? '');
      return create(self, space, space === HTML_NAMESPACE && name !== null ? allowed(name) : name, doctype);
    },
  );
  replaceMethod(
    CustomElementRegistry.prototype,
    'define',
    (define, self, name: unknown, type: unknown, options?: { extends?: unknown }) => {
      const wanted = options?.extends;
      const base = wanted === undefined ? undefined : text(wanted);
      if (base !== undefined && exec(FRAME, base))
        throw new DOMException('An app cannot hold a frame of its own.', 'NotSupportedError');
      return define(self, name, type, { extends: base });
    },
  );
}

function guardAttributes(): void {
  replaceAccessor(HTMLLinkElement.prototype, 'href', {
    get: (_, self) => self.getAttribute(LINK_ADDRESS) ?? '',
    set: (_, self, address) => setAttribute(self, LINK_ADDRESS, text(address)),
  });
  replaceAccessor(HTMLMetaElement.prototype, 'httpEquiv', {
    get: (_, self) => self.getAttribute(META_EFFECT) ?? '',
    set: (_, self, effect) => setAttribute(self, META_EFFECT, text(effect)),
  });
  const renamed = (element: Element, name: unknown): string => {
    const wanted = text(name);
    return safeName(element, wanted) ?? wanted;
  };
  const owner = Element.prototype;
  replaceMethod(owner, 'setAttribute', (set, self, name: unknown, value: unknown) =>
    set(self, renamed(self, name), value),
  );
  replaceMethod(owner, 'setAttributeNS', (set, self, namespace: unknown, name: unknown, value: unknown) =>
    set(self, namespace, renamed(self, name), value),
  );
  replaceMethod(owner, 'toggleAttribute', (toggle, self, name: unknown, force: unknown) =>
    toggle(self, renamed(self, name), force),
  );
  for (const name of ['setAttributeNode', 'setAttributeNodeNS']) {
    replaceMethod(owner, name, (set, self, attribute: Attr) => {
      const safe = safeName(self, attributeName(attribute));
      if (!safe) return set(self, attribute);
      setAttribute(self, safe, attribute.value);
      return null;
    });
  }
  // The map does not say whose attributes it holds.
  for (const name of ['setNamedItem', 'setNamedItemNS']) {
    replaceMethod(NamedNodeMap.prototype, name, (set, self, attribute: Attr) => {
      const wanted = attributeName(attribute);
      if (exec(HREF, wanted) ?? exec(HTTP_EQUIV, wanted))
        throw new DOMException(`Use setAttribute to set ${wanted}.`, 'NotSupportedError');
      return set(self, attribute);
    });
  }
}

/**
 * Removes a frame that got in some other way, and an `xml-stylesheet` instruction, which could
 * replace the document. Both load in a later task, so an observer is early enough.
 */
function removeLateFrames(): void {
  const frameCount = getterOf(window, 'length');
  const query = uncurry(
    Document.prototype.querySelectorAll as (this: Document, selector: string) => NodeListOf<Element>,
  );
  const childrenOf = getterOf(Node.prototype, 'childNodes');
  const typeOf = getterOf(Node.prototype, 'nodeType');
  const removeInstruction = uncurry(CharacterData.prototype.remove);
  const { PROCESSING_INSTRUCTION_NODE } = Node;
  const frames = FRAME_NAMES.join();

  new MutationObserver(() => {
    const children = childrenOf(document);
    for (let index = lengthOf(children) - 1; index >= 0; index--) {
      if (typeOf(children[index] as Node) === PROCESSING_INSTRUCTION_NODE) removeInstruction(children[index]);
    }
    if (frameCount(window) === 0) return;
    const found = query(document, frames);
    for (let index = 0; index < lengthOf(found); index++) remove(found[index]);
  }).observe(document, { childList: true, subtree: true });
}
