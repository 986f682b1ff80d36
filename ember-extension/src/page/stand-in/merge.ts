// Makes one tree of what several scripts of a card have each done to their own copy of a place.

import { FIRST_OWN_NODE, type ShownNode } from '../../frames/stand-in-envelope';
import type { FrameId, PagePiece } from '../../generated/protocol';

/** A given node stays where the first script has it, unless a later one has moved it. */
export function merge(pieces: [FrameId, PagePiece][]): ShownNode[] {
  const root = { children: [] as ShownNode[] };
  const nodes = new Map<string, ShownNode>();
  const parents = new Map<ShownNode, typeof root>();
  const takeOut = (node: ShownNode | undefined): void => {
    const siblings = node && parents.get(node)?.children;
    if (siblings?.includes(node as ShownNode)) siblings.splice(siblings.indexOf(node as ShownNode), 1);
  };
  const holds = (node: ShownNode, other: typeof root | undefined): boolean => {
    for (; other; other = parents.get(other as ShownNode)) if (other === node) return true;
    return false;
  };
  for (const [frame, piece] of pieces) {
    const keyOf = (id: number): string => (id < FIRST_OWN_NODE ? String(id) : `${frame}:${id}`);
    const lastChild = new Map<number, ShownNode>();
    for (const { id, parent: parentId, isMoved, isChanged, edition, ...looks } of piece.nodes) {
      const [key, parent] = [keyOf(id), parentId === 0 ? root : nodes.get(keyOf(parentId))];
      const known = nodes.get(key);
      if (!parent) continue;
      const own = { ...looks, key, edition: `${frame}:${edition}` };
      const node = known ?? { ...own, children: [] };
      if (known && isChanged) Object.assign(known, own);
      nodes.set(key, node);
      if (!known || (isMoved && !holds(node, parent))) {
        takeOut(known);
        const before = lastChild.get(parentId);
        const at = before ? parent.children.lastIndexOf(before) : -1;
        // What starts a parent goes first only in a message's text, where that is its meaning.
        const isFirst = !before && piece.text === 'redrawn';
        parent.children.splice(at >= 0 ? at + 1 : isFirst ? 0 : parent.children.length, 0, node);
        parents.set(node, parent);
      }
      lastChild.set(parentId, node);
    }
  }
  for (const id of pieces.flatMap(([, { removed }]) => removed)) takeOut(nodes.get(String(id)));
  return root.children;
}
