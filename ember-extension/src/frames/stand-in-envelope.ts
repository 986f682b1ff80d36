// What passes between the page, a script's stand-in for it, and the frames that show its pieces.

import type { PageNode } from '../generated/protocol';

/** A script numbers its own nodes from here. Those below were given, and have one number in all scripts. */
export const FIRST_OWN_NODE = 1_000_000;

/** One message in the page. */
export interface Row {
  /** Stays for as long as the message's element does. */
  key: number;
  index: number;
  isUser: boolean;
  isSystem: boolean;
  /** Changes with its text. */
  version: number;
  /** Only for a script that may read it, and only when the version is new to that script. */
  text?: { name: string; html: string };
}

export interface StandInStart {
  rows: Row[];
}

/** Something that the user has done in a piece. */
export interface PieceEvent<Target = number> {
  type: string;
  target: Target;
  init: KeyboardEventInit & MouseEventInit;
  /** The control's state after an `input` or a `change`. */
  state?: string;
}

export type ToStandIn =
  | { kind: 'rows'; rows: Row[] }
  | { kind: 'pieceEvent'; place: string; event: PieceEvent }
  | { kind: 'pageNews'; name: string; argument?: string | number };

/** A node of a piece, after the versions of all the card's scripts have been merged. */
export interface ShownNode extends Pick<PageNode, 'tag' | 'isSvg' | 'text' | 'attributes'> {
  /** A given node's number, or `frame:number`. */
  key: string;
  /** Changes when a script has set the control's state. */
  edition: string;
  children: ShownNode[];
}

export type ToPieceFrame =
  | { kind: 'pieceLook'; sheets: string[]; classes: string; pictures: [string, Blob][] }
  | { kind: 'pieceFonts'; fonts: { family: string; weight: string; file: Blob }[] }
  | { kind: 'pieceNodes'; nodes: ShownNode[] };

export type FromPieceFrame = { kind: 'height'; height: number } | { kind: 'event'; event: PieceEvent<string> };

const isSwitch = (control: Element): control is HTMLInputElement =>
  control instanceof HTMLInputElement && ['checkbox', 'radio'].includes(control.type);

/** What a control holds, as text. */
export function stateOf(control: Element): string | undefined {
  if (isSwitch(control)) return String(control.checked);
  if (control instanceof HTMLSelectElement) return [...control.selectedOptions].map(({ index }) => index).join();
  return control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement ? control.value : undefined;
}

export function setState(control: Element, state: string): void {
  if (stateOf(control) === state) return;
  if (isSwitch(control)) control.checked = state === 'true';
  else if (control instanceof HTMLSelectElement) {
    const chosen = state.split(',');
    for (const option of control.options) option.selected = chosen.includes(String(option.index));
  } else if (control.matches('input:not([type=file]), textarea')) {
    // Past the element's own setter, by which React would take this for its own doing.
    Reflect.set(Object.getPrototypeOf(control) as object, 'value', state, control);
  }
}
