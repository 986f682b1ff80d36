// Finds the elements that refer to remote files, however they came to be.

import { phrase } from '../../phrase';
import { avatars } from '../avatars';
import { log } from '../console';
import { LINK_ADDRESS } from '../guards/elements';
import { LINK_MARK } from '../guards/markup';
import { replaceAccessor, replaceMethod } from '../guards/primitives';
import { pictureBlocked, showArrivals, STYLED_WITH_ADDRESS, updateInlineStyle, withArrivals } from './css';
import { updateImports, updateLink } from './fonts';
import { hideEarlyError, update } from './loading';
import { ATTRIBUTES } from './sources';

const MEDIA = [...ATTRIBUTES.keys()].map((name) => (name === 'input' ? 'input[type=image]' : name)).join();
const LINKS = `link,[${LINK_MARK}]`;
const RELEVANT = `${MEDIA},${LINKS},style,${STYLED_WITH_ADDRESS}`;
const WATCHED = {
  subtree: true,
  childList: true,
  attributeFilter: ['src', 'srcset', 'poster', 'href', 'style', 'rel', LINK_ADDRESS],
};

const shadows = new Set<WeakRef<ShadowRoot>>();
const known = new WeakSet<ShadowRoot>();
const observer = new MutationObserver((records) => {
  // The parser reports an element and each of its descendants. Only the outermost is searched.
  const added = new Set<Node>();
  for (const { type, target, addedNodes } of records) {
    if (type === 'attributes' || target instanceof HTMLStyleElement) visit(target as Element);
    for (const node of addedNodes) added.add(node);
  }
  for (const node of added) if (!added.has(node.parentNode as Node)) search(node);
});

export function watchDocument(): void {
  const listen = (): void => {
    addEventListener('error', hideEarlyError, true);
    addEventListener('securitypolicyviolation', onViolation, true);
  };
  listen();
  // `document.open()` drops every listener, and shows as a change of the root element.
  new MutationObserver(listen).observe(document, { childList: true });
  observer.observe(document, WATCHED);
  for (const { loading } of avatars.values()) void loading.then(() => showArrivals(roots));
  replaceMethod(Element.prototype, 'attachShadow', (attach, self, init: unknown) =>
    watchShadow(attach(self, init) as ShadowRoot),
  );

  for (const name of ['insertRule', 'replace', 'replaceSync']) {
    replaceMethod(CSSStyleSheet.prototype, name, (change, self, css: unknown, index: unknown) =>
      change(self, withArrivals(String(css)), index),
    );
  }

  // Pictures load outside the document too, where the observer does not look.
  const searchAfter = (parent: Node | null, change: () => unknown): void => {
    change();
    if (parent && !parent.isConnected) search(parent);
  };
  replaceAccessor(Element.prototype, 'innerHTML', {
    set: (set, self, markup) => searchAfter(self, () => set(self, markup)),
  });
  replaceMethod(Element.prototype, 'insertAdjacentHTML', (insert, self, where: unknown, markup: unknown) => {
    searchAfter(self, () => insert(self, where, markup));
  });
  replaceMethod(Node.prototype, 'cloneNode', (clone, self, deep: unknown) => search(clone(self, deep) as Node));
  replaceMethod(Document.prototype, 'importNode', (copy, self, node: unknown, deep: unknown) =>
    search(copy(self, node, deep) as Node),
  );
  replaceMethod(Range.prototype, 'createContextualFragment', (parse, self, markup: unknown) =>
    search(parse(self, markup) as Node),
  );
}

function watchShadow(root: ShadowRoot): ShadowRoot {
  if (known.has(root)) return root;
  known.add(root);
  shadows.add(new WeakRef(root));
  observer.observe(root, WATCHED);
  root.addEventListener('error', hideEarlyError, true);
  return search(root);
}

function search<Found extends Node>(node: Found): Found {
  if (node.ownerDocument !== document || !(node instanceof Element || node instanceof DocumentFragment)) return node;
  if (node instanceof Element) visit(node);
  if (node.firstElementChild) node.querySelectorAll(RELEVANT).forEach(visit);
  return node;
}

function visit(element: Element): void {
  updateInlineStyle(element);
  if (ATTRIBUTES.has(element.localName)) update(element);
  else if (element instanceof HTMLStyleElement) visitStyle(element);
  else if (element.matches(LINKS)) updateLink(element);
}

function visitStyle(element: HTMLStyleElement): void {
  updateImports(element);
  const css = withArrivals(element.textContent);
  if (css !== element.textContent) element.textContent = css;
}

function roots(): (Document | ShadowRoot)[] {
  for (const shadow of shadows) if (!shadow.deref()) shadows.delete(shadow);
  return [document, ...[...shadows].flatMap((shadow) => shadow.deref() ?? [])];
}

function onViolation(event: SecurityPolicyViolationEvent): void {
  const { effectiveDirective, blockedURI } = event;
  if (effectiveDirective === 'img-src') {
    // A shadow root that the parser made is first heard of here.
    for (const node of event.composedPath()) if (node instanceof ShadowRoot) watchShadow(node);
    pictureBlocked(blockedURI, roots);
  } else if (effectiveDirective === 'connect-src') {
    log('warn', phrase`The connection to ${blockedURI} was blocked: an app has only fetch and XMLHttpRequest.`);
  }
}
