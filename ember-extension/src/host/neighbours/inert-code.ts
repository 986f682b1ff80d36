// Keeps other extensions from running what Ember leaves in the page as code.
//
// Renderers such as Tavern Helper and LittleWhiteBox run a `<pre>` that holds markup or an address,
// without a sandbox. Ember's own blocks are never in one, but snippets and reasoning are. Such code
// is put in an element that no renderer looks at, whether or not one is installed, and gets the
// highlighting and the copy button that the host gives only to a `<pre>`.

import { chatElement } from '../api/context';
import { host } from '../api/modules';
import { copyText, t, toast } from '../api/widgets';

const ATTRIBUTE = 'data-ember-code';
const RUNNABLE = /<[a-z!]|html>|^\s*https?:\/\/\S+\s*$/i;
/** A streaming message is drawn more often than this, and so is not highlighted until it rests. */
const DECORATE_AFTER_MS = 150;
/** Longer code stays plain, since some of the highlighter's grammars cost the square of its length. */
const MAX_HIGHLIGHTED = 20_000;
/** A guess at the language tries every grammar, on this many characters. */
const SAMPLE = 1000;

let exempt = false;

/** The message that is being formatted keeps its code as it is, for the renderer that the user chose. */
export function leaveCodeAlone(value: boolean): void {
  exempt = value;
}

export function keepCodeFromRenderers(): void {
  let skipping = false;
  // In the sanitizer, because only there is the message the very tree that the page will get.
  host.DOMPurify.addHook('afterSanitizeElements', (node, _, { MESSAGE_SANITIZE: isMessage }) => {
    if (node.nodeName === 'BODY') [skipping, exempt] = [exempt, false];
    if (isMessage && !skipping && node instanceof HTMLPreElement && mightBeRun(node)) disarm(node);
  });

  let timer: number | undefined;
  new MutationObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(
      () => chatElement().querySelectorAll(`[${ATTRIBUTE}] > code:not(.hljs)`).forEach(decorate),
      DECORATE_AFTER_MS,
    );
  }).observe(chatElement(), { subtree: true, childList: true });
  // On the chat, because other extensions copy a message's markup, which loses its listeners.
  chatElement().addEventListener('click', copyCode);
}

function mightBeRun(pre: HTMLPreElement): boolean {
  const holder = pre.childNodes.length === 1 && pre.firstChild?.nodeName === 'CODE' ? pre.firstChild : pre;
  if ([...holder.childNodes].every((node) => node instanceof Text)) return RUNNABLE.test(pre.textContent);
  // The sanitizer has yet to take elements out of this one and to decode its styles, which could spell anything.
  return /<|html>/i.test(pre.textContent) || pre.querySelector('code, custom-style') !== null;
}

/** The sanitizer comes to the new element next, and treats it like any other. */
function disarm(pre: HTMLPreElement): void {
  const box = pre.ownerDocument.createElement('div');
  for (const attribute of [...pre.attributes]) box.setAttributeNode(pre.removeAttributeNode(attribute));
  const code = pre.querySelector(':scope > code');
  box.setAttribute(ATTRIBUTE, /\blanguage-([\w-]+)/.exec(code?.className ?? '')?.[1] ?? '');
  code?.removeAttribute('class');
  while (pre.firstChild) box.append(pre.firstChild);
  breakTemplateTags(box);
  pre.replaceWith(box);
}

/** ST-Prompt-Template runs `<% … %>` anywhere but in a `<pre>`. An empty element between the signs shows and copies as nothing. */
function breakTemplateTags(within: Element): void {
  const { ownerDocument } = within;
  const walker = ownerDocument.createTreeWalker(within, NodeFilter.SHOW_TEXT);
  const texts: Text[] = [];
  while (walker.nextNode()) texts.push(walker.currentNode as Text);
  for (const text of texts) {
    const [first = '', ...pieces] = text.data.split(/(?<=<)(?=%)|(?<=%)(?=>)/);
    if (pieces.length === 0) continue;
    const broken = ownerDocument.createDocumentFragment();
    broken.append(first);
    for (const piece of pieces) broken.append(ownerDocument.createElement('span'), piece);
    text.replaceWith(broken);
  }
}

/** The host examines each node that is added to the page by itself, so the code goes back as one. */
function decorate(code: Element): void {
  const markup = highlighted(code.textContent, code.parentElement?.getAttribute(ATTRIBUTE) ?? '');
  const decorated = code.cloneNode(markup === undefined) as Element;
  if (markup !== undefined) {
    decorated.innerHTML = markup;
    breakTemplateTags(decorated);
  }
  decorated.classList.add('hljs');
  decorated.append(
    Object.assign(document.createElement('i'), {
      className: 'fa-solid fa-copy code-copy interactable',
      title: t`Copy code`,
    }),
  );
  code.replaceWith(decorated);
}

function highlighted(source: string, named: string): string | undefined {
  if (source.length > MAX_HIGHLIGHTED) return undefined;
  const language = named || host.hljs.highlightAuto(source.slice(0, SAMPLE)).language;
  return language && host.hljs.getLanguage(language) ? host.hljs.highlight(source, { language }).value : undefined;
}

function copyCode(event: Event): void {
  const code = (event.target as Element).closest(`[${ATTRIBUTE}] > code > .code-copy`)?.parentElement;
  if (!code) return;
  event.stopPropagation();
  void copyText(code.textContent).then(() => toast('info', t`Copied!`, { timeOut: 2000 }));
}
