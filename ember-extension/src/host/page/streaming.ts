// Keeps the blocks of a message in place while it streams.
//
// The host writes the whole message anew for each piece of text, by setting `innerHTML`, and a
// frame that leaves the page for a moment loads again. So for as long as the stream lasts, that
// one element takes such a write as a change around the elements of its blocks.

import { chatElement, context } from '../api/context';
import { host } from '../api/modules';

export const SLOT_ATTRIBUTE = 'data-ember-slot';
/** On a block that only shows a still picture so far. */
export const PENDING_ATTRIBUTE = 'data-ember-pending';
export const BLOCKS = `[${SLOT_ATTRIBUTE}], [${PENDING_ATTRIBUTE}]`;

let kept: Element | undefined;

export function isStreaming(index: number): boolean {
  const { streamingProcessor: stream, chat } = context();
  if (!stream || stream.isFinished || stream.isStopped || stream.abortController.signal.aborted) return false;
  const continuing = stream.messageId === -1 && stream.type === 'continue' && index === chat.length - 1;
  return host.isGenerating() && (stream.messageId === index || continuing);
}

/** Lasts until the first write after the stream's end. */
export function keepBlocksInPlace(index: number): void {
  if (kept?.isConnected) return;
  const text = chatElement().querySelector(`:scope > .mes[mesid="${index}"] .mes_text`);
  if (!text) return;
  kept = Object.defineProperty(text, 'innerHTML', {
    configurable: true,
    get: () => Reflect.get(Element.prototype, 'innerHTML', text),
    set(html: string) {
      if (!isStreaming(index)) stopKeepingBlocks();
      changeAround(text, Object.assign(document.createElement('template'), { innerHTML: html }).content);
    },
  });
}

export function stopKeepingBlocks(): void {
  if (kept) Reflect.deleteProperty(kept, 'innerHTML');
  kept = undefined;
}

/** Gives `live` the children of `next`. What holds a block that goes on is changed, and never moved. */
function changeAround(live: Element, next: ParentNode): void {
  const old = [...live.childNodes];
  let from = 0;
  for (const node of [...next.childNodes]) {
    const at = firstBlockIn(node) ? old.findIndex((each, index) => index >= from && goesOnAs(each, node)) : -1;
    if (at < 0) {
      live.insertBefore(node, old[from] ?? null);
      continue;
    }
    for (const each of old.slice(from, at)) each.remove();
    from = at + 1;
    const [twin, element] = [old[at] as Element, node as Element];
    copyAttributes(element, twin);
    if (!twin.matches(BLOCKS) || element.childElementCount > 0) changeAround(twin, element);
  }
  for (const each of old.slice(from)) each.remove();
}

/** A still picture may become any block. An app only stays what it is. */
function goesOnAs(old: Node, next: Node): boolean {
  const [before, after] = [firstBlockIn(old), firstBlockIn(next)];
  if (!before || !after || old.nodeName !== next.nodeName || (before === old) !== (after === next)) return false;
  return [null, after.getAttribute(SLOT_ATTRIBUTE)].includes(before.getAttribute(SLOT_ATTRIBUTE));
}

function firstBlockIn(node: Node): Element | null {
  return node instanceof Element ? (node.matches(BLOCKS) ? node : node.querySelector(BLOCKS)) : null;
}

function copyAttributes(from: Element, to: Element): void {
  for (const name of to.getAttributeNames()) if (!from.hasAttribute(name)) to.removeAttribute(name);
  for (const { name, value } of from.attributes) if (to.getAttribute(name) !== value) to.setAttribute(name, value);
}
