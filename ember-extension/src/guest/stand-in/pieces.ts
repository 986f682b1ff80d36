// Reads one place of the skeleton as data, and plays the user's input back into it.

import { FIRST_OWN_NODE, setState, stateOf, type PieceEvent } from '../../frames/stand-in-envelope';
import type { PageNode, PagePiece, RowText } from '../../generated/protocol';
import { isListenedTo } from './listening';
import type { Shell } from './shell';
import { isRow, looksOf, type Place, type RowPlace } from './skeleton';

const EVENT_KINDS: [RegExp, new (type: string, init: EventInit) => Event][] = [
  [/^key/, KeyboardEvent],
  [/^pointer/, PointerEvent],
  [/click$|^mouse/, MouseEvent],
];

/** A part of a shell that is there only for selectors to match. */
const WRAPPER = { 'data-ember-wrapper': '', style: 'display: contents !important' };

const ownIds = new WeakMap<Node, number>();
let lastId = FIRST_OWN_NODE;
/** The nodes that each place last showed. */
const shown = new WeakMap<Place, Map<number, Node>>();
/** What each control held when the piece's frame last knew it. */
const states = new WeakMap<Element, { state: string; edition: number }>();

export function ownId(node: Node): number {
  if (!ownIds.has(node)) ownIds.set(node, ++lastId);
  return ownIds.get(node) as number;
}

export function isHidden(element: HTMLElement): boolean {
  return !element.isConnected || getComputedStyle(element).display === 'none';
}

/** `null` while the place is as it was given. Of the skeleton it has only what leads to something. */
export function readPiece(place: Place, skipped: Node, shell?: Shell): PagePiece | null {
  const text = isRow(place) ? fateOfText(place) : 'stays';
  const words = isRow(place) ? place.words : undefined;
  const nodes: PageNode[] = [];
  const byId = new Map<number, Node>();
  const visit = (node: Node, parent: number): void => {
    const [bone, word] = [place.given.get(node), words?.get(node)];
    if (node === skipped || bone?.id === 0 || (word && text !== 'redrawn')) return;
    if (!(node instanceof Element || node instanceof Text)) return;
    const id = (bone ?? word)?.id ?? ownId(node);
    const described = { ...describe(node), id, parent, isMoved: false, isChanged: false };
    if (word) described.isMoved = word.parent !== node.parentNode;
    if (word) described.isChanged = word.looks !== looksOf(node) || described.edition > 0;
    const length = nodes.push(described);
    byId.set(id, node);
    for (const child of node.childNodes) visit(child, id);
    if (bone && nodes.length === length) nodes.pop();
  };
  if (shell && shell.bar.length > 0) {
    let parent = 0;
    for (const wrapper of shell.wrappers) {
      const attributes = Object.entries({ id: wrapper.id, class: wrapper.className, ...WRAPPER });
      nodes.push({ ...describe(wrapper), attributes, id: ownId(wrapper), parent, isMoved: false, isChanged: false });
      parent = ownId(wrapper);
    }
    for (const part of shell.bar) visit(part, parent);
  }
  if (!shell?.root.contains(place.root)) visit(place.root, 0);
  shown.set(place, byId);
  const removed = text === 'redrawn' ? [...(words?.values() ?? [])].flatMap(({ id }) => (byId.has(id) ? [] : id)) : [];
  if (nodes.length === 0 && text === 'stays') return null;
  return { nodes, removed, text, version: isRow(place) ? place.row.version : 0 };
}

/** The real text stays for as long as the script only adds below it. */
function fateOfText({ root, text, words }: RowPlace): RowText {
  if (!root.contains(text) || isHidden(text)) return 'hidden';
  const [first] = words.keys();
  if (!first) return 'stays';
  const isTouched = ([node, { parent, looks }]: [Node, { parent: Node | null; looks: string }]): boolean =>
    node.parentNode !== parent || looksOf(node) !== looks || [...node.childNodes].some((child) => !words.has(child));
  const children = [...text.childNodes];
  const addsBetween = children
    .slice(
      0,
      children.findLastIndex((it) => words.has(it)),
    )
    .some((it) => !words.has(it));
  return addsBetween || [...words].some(isTouched) || isListenedTo(text, words) ? 'redrawn' : 'stays';
}

function describe(node: Element | Text): Pick<PageNode, 'tag' | 'isSvg' | 'text' | 'attributes' | 'edition'> {
  if (node instanceof Text) return { tag: '', isSvg: false, text: node.data, attributes: [], edition: 0 };
  const attributes = [...node.attributes].map(({ name, value }): [string, string] => [name, value]);
  const plain = { tag: node.localName, isSvg: node instanceof SVGElement, text: '', attributes, edition: 0 };
  if (node instanceof HTMLCanvasElement)
    return { ...plain, tag: 'img', attributes: [...attributes, ['src', node.toDataURL()]] };
  if (node.hasAttribute('data-ember-frame')) return { ...plain, tag: 'div' };
  const state = stateOf(node);
  if (state === undefined) return plain;
  const known = states.get(node) ?? { state, edition: 0 };
  states.set(node, { state, edition: known.edition + Number(known.state !== state) });
  return { ...plain, text: state, edition: states.get(node)?.edition ?? 0 };
}

/** Another script may be the one that has drawn a given node. */
export function playEvent(place: Place, { type, target: id, init, state }: PieceEvent): void {
  const words = isRow(place) ? [...place.words] : [];
  const target = shown.get(place)?.get(id) ?? words.find(([, given]) => given.id === id)?.[0];
  if (!(target instanceof Element)) return;
  if (state !== undefined) {
    setState(target, state);
    states.set(target, { state, edition: states.get(target)?.edition ?? 0 });
  }
  const Kind = EVENT_KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? Event;
  if (type.startsWith('focus')) target.dispatchEvent(new FocusEvent(type === 'focusin' ? 'focus' : 'blur'));
  target.dispatchEvent(new Kind(type, { ...init, bubbles: true, cancelable: true, composed: true }));
}
