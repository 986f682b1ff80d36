// Shows each card's pieces: in messages, above the message box and in the panel.

import { FIRST_OWN_NODE, type PieceEvent, type ShownNode } from '../../frames/stand-in-envelope';
import type { PagePiece, RowText } from '../../generated/protocol';
import { isCurrent, placePiece, rowElements, setRowText } from '../../host/page/rows';
import { addToDock, addSettingsPage } from '../../ui/stand-in';
import { merge } from './merge';
import { PieceView, type Look } from './piece-view';
import { countPress, scripts, tell, type PageScript } from './scripts';

interface Shown {
  view: PieceView;
  /** What it was last drawn from. */
  from: unknown[];
  remove: () => void;
}

const BURST_MS = 25;

/** By place and card. */
const shown = new Map<string, Shown>();
const looks = new Map<string, Look>();
let changedRows = new Set<HTMLElement>();
let timer: number | undefined;

export function forgetLook(card: string): void {
  looks.delete(card);
}

/** Wishes come in bursts, and showing looks at every row. */
export function showPiecesSoon(): void {
  timer ??= setTimeout(showPieces, BURST_MS);
}

export function showPieces(): void {
  clearTimeout(timer);
  timer = undefined;
  const rows = rowElements();
  const wanted = new Map<string, { place: string; parts: [PageScript, PagePiece][] }>();
  for (const script of scripts.values()) {
    for (const [place, piece] of script.pieces) {
      const name = `${place} ${script.card}`;
      if (rows.has(Number(place)) || place === 'dock' || place === 'settings')
        wanted.set(name, { place, parts: [...(wanted.get(name)?.parts ?? []), [script, piece]] });
    }
  }
  for (const [name, { remove }] of shown) if (!wanted.has(name) && shown.delete(name)) remove();

  const fates = new Map<HTMLElement, RowText>();
  for (const [name, { place, parts: all }] of wanted) {
    const row = rows.get(Number(place));
    // The real text is back while it streams or is edited, and until a script has seen the new one.
    const parts = all.filter(([, { text, version }]) => text !== 'redrawn' || (row && isCurrent(row, version)));
    const has = (fate: RowText): boolean => parts.some(([, { text }]) => text === fate);
    const hasNodes = parts.some(([, { nodes }]) => nodes.length > 0);
    const [[first]] = all as [[PageScript, PagePiece]];
    const piece = shown.get(name) ?? addPiece(first, place, row);
    shown.set(name, piece);
    piece.view.element.hidden = !hasNodes;
    const look = lookOf(first.card);
    const from = [look, ...parts.map(([, each]) => each)];
    if (hasNodes && (from.length !== piece.from.length || from.some((each, at) => each !== piece.from[at]))) {
      const redrawnFirst = parts.toSorted(
        ([, a], [, b]) => Number(b.text === 'redrawn') - Number(a.text === 'redrawn'),
      );
      const nodes = merge(redrawnFirst.map(([{ frame }, each]) => [frame, each]));
      piece.view.show(look, row ? [within('sheld', [within('chat', nodes)])] : nodes);
      piece.from = from;
    }
    if (row && (piece.view.isDrawn || !hasNodes) && (has('hidden') || has('redrawn')))
      fates.set(row, has('hidden') ? 'hidden' : 'redrawn');
  }
  for (const row of new Set([...changedRows, ...fates.keys()])) setRowText(row, fates.get(row) ?? 'stays');
  changedRows = new Set(fates.keys());
}

function addPiece({ card, name }: PageScript, place: string, row: Element | undefined): Shown {
  const view = new PieceView(name, row !== undefined, {
    onEvent: (event, isPress) => passOn(card, place, event, isPress),
    onDrawn: showPieces,
  });
  if (row) placePiece(row, view.element);
  else if (place === 'dock') addToDock(view.element);
  const removePage = place === 'settings' ? addSettingsPage(name, view.element) : undefined;
  const remove = (): void => {
    view.remove();
    removePage?.();
  };
  return { view, from: [], remove };
}

/** A script's own node is its alone. A given one is in each script of the card that has the text. */
function passOn(card: string, place: string, event: PieceEvent<string>, isPress: boolean): void {
  const [id, frame] = event.target.split(':').map(Number).reverse() as [number, number?];
  for (const script of scripts.values()) {
    const isOwn = id >= FIRST_OWN_NODE ? script.frame === frame : script.pieces.has(place);
    if (script.card !== card || !isOwn || Number.isNaN(id)) continue;
    if (isPress) countPress(script);
    tell(script, { kind: 'pieceEvent', place, event: { ...event, target: id } });
  }
}

/** The style sheets of all a card's scripts apply to all its pieces. */
function lookOf(card: string): Look {
  const own = [...scripts.values()].filter((script) => script.card === card);
  const look = looks.get(card) ?? {
    kind: 'pieceLook',
    sheets: [...new Set(own.flatMap(({ sheets }) => sheets))],
    classes: own.map(({ classes }) => classes).join(' '),
    pictures: own.flatMap(({ pictures }) => [...pictures]),
  };
  looks.set(card, look);
  return look;
}

function within(id: string, children: ShownNode[]): ShownNode {
  return { key: id, tag: 'div', isSvg: false, text: '', attributes: [['id', id]], edition: '', children };
}
