// Brings the frame's elements in line with a piece's nodes. One that stays is never made anew, so
// the focus, a selection and animations go on.

import { setState, type ShownNode } from '../frames/stand-in-envelope';

interface Drawn {
  node: Element | Text;
  from: ShownNode;
}

const SVG = 'http://www.w3.org/2000/svg';

/** This frame's address for each file, by the one that it has in a script's frame. */
export const pictures = new Map<string, string>();

const keys = new WeakMap<Node, string>();
let drawn = new Map<string, Drawn>();

export function keyOf(node: Node): string | undefined {
  return keys.get(node);
}

export function withPictures(text: string): string {
  return text.replace(/blob:[^\s"')]+/g, (address) => pictures.get(address) ?? address);
}

export function draw(root: Element, nodes: ShownNode[]): void {
  const before = drawn;
  drawn = new Map();
  fill(root, nodes, before);
}

function fill(parent: Element, children: ShownNode[], before: Map<string, Drawn>): void {
  const made = children.map((from) => {
    const old = before.get(from.key);
    const known = old?.from.tag === from.tag && old.from.isSvg === from.isSvg ? old : undefined;
    const node = known?.node ?? make(from);
    keys.set(node, from.key);
    drawn.set(from.key, { node, from });
    return { node, from, known };
  });
  const staying = new Set<Node>(made.map(({ node }) => node));
  for (const child of [...parent.childNodes]) if (!staying.has(child)) child.remove();
  let next = parent.firstChild;
  for (const { node, from, known } of made) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    if (node instanceof Text) {
      const text = parent.localName === 'style' ? withPictures(from.text) : from.text;
      if (node.data !== text) node.data = text;
      continue;
    }
    setAttributes(node, from, known?.from);
    fill(node, from.children, before);
    if (from.edition !== known?.from.edition) setState(node, from.text);
  }
}

function make({ tag, isSvg }: ShownNode): Element | Text {
  if (tag === '') return new Text();
  return isSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

function setAttributes(element: Element, { attributes }: ShownNode, old: ShownNode | undefined): void {
  const gone = new Map(old?.attributes);
  for (const [name, written] of attributes) {
    const value = name === 'src' || name === 'style' ? withPictures(written) : written;
    if (gone.get(name) !== value && element.getAttribute(name) !== value) element.setAttribute(name, value);
    gone.delete(name);
  }
  for (const name of gone.keys()) element.removeAttribute(name);
}
