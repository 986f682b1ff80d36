// The page's side of the stand-in: it keeps the scripts' skeletons up to date, and shows their wishes.

import type { Sandbox } from '../../frames/sandbox';
import type { Row, StandInStart } from '../../frames/stand-in-envelope';
import type { FrameId, PageWish } from '../../generated/protocol';
import { onHostEvent } from '../../host/api/context';
import { reportChatValues } from '../../host/chat/chat-values';
import { indexOf } from '../../host/chat/messages';
import { readRows, rowElements, setRowHidden, watchRows } from '../../host/page/rows';
import { keepingEnd } from '../../host/page/scroll';
import { report } from '../../runtime';
import { Floats } from '../../ui/floats';
import { noteShell, showHiddenCount, showWandItems } from '../../ui/stand-in';
import type { Slot } from '../slots';
import { forgetLook, showPieces, showPiecesSoon } from './pieces';
import { countPress, scripts, tell, type PageScript } from './scripts';

/** A stream's text is whole each time, so most pieces of it need not be passed on. */
const STREAM_EVERY_MS = 50;

let isWatching = false;
let showsAll = false;
let hiddenBefore = '[]';
let streamed: { text: string; timer: number } | undefined;

export function openStandIn(given: Pick<PageScript, 'frame' | 'card' | 'name' | 'readsText'>): void {
  if (!isWatching) {
    watchRows(catchUp, passOnNews);
    onHostEvent('MESSAGE_SWIPED', announceSwipe);
  }
  isWatching = true;
  const wishes = { hidden: [], wand: [], sheets: [], classes: '', pictures: new Map(), pieces: new Map() };
  scripts.set(given.frame, { ...given, ...wishes, versions: new Map(), toldRows: '' });
}

/** What the frame's skeleton starts with, if it has one. */
export function standInStart(frame: FrameId): StandInStart | undefined {
  const script = scripts.get(frame);
  return script && { rows: newRows(script) ?? [] };
}

export function connectStandIn(frame: FrameId, slot: Slot, sandbox: Sandbox): void {
  const script = scripts.get(frame);
  if (script) script.live = { slot: slot.id, sandbox, floats: new Floats(slot.element, script.name) };
}

export function closeStandIn(frame: FrameId): void {
  const script = scripts.get(frame);
  if (!script) return;
  scripts.delete(frame);
  script.live?.floats.remove();
  forgetLook(script.card);
  showsAll &&= scripts.size > 0;
  showWand();
  showHidden();
  showPieces();
}

export function showWish(frame: FrameId, wish: PageWish, body: Blob | undefined): void {
  const script = scripts.get(frame);
  if (!script) return;
  switch (wish.kind) {
    case 'hide':
      script.hidden = wish.rows;
      return showHidden();
    case 'float':
      return script.live?.floats.show(wish.boxes);
    case 'wand':
      script.wand = wish.items;
      return showWand();
    case 'shell':
      return noteShell(script.card, script.name);
    case 'styles':
      script.sheets = wish.sheets.map((css, at) => css ?? script.sheets[at] ?? '');
      script.classes = wish.classes;
      forgetLook(script.card);
      break;
    case 'picture':
      if (body) script.pictures.set(wish.address, body);
      forgetLook(script.card);
      break;
    case 'piece':
      if (wish.piece) script.pieces.set(wish.place, wish.piece);
      else script.pieces.delete(wish.place);
  }
  showPiecesSoon();
}

function catchUp(): void {
  if (scripts.size === 0) return;
  // A script that finds a new row asks for its message.
  reportChatValues();
  sendStreamed();
  for (const script of scripts.values()) {
    const rows = script.live && newRows(script);
    if (rows) tell(script, { kind: 'rows', rows });
  }
  showHidden();
  showPieces();
}

/** Nothing if the script knows all of it. */
function newRows(script: PageScript): Row[] | undefined {
  const all = readRows(script.readsText);
  const summary = JSON.stringify(all, (key, value: unknown) => (key === 'text' ? undefined : value));
  if (summary === script.toldRows) return undefined;
  const before = script.versions;
  script.versions = new Map(all.map(({ key, version }) => [key, version]));
  script.toldRows = summary;
  return all.map(({ text, ...row }) => (text && before.get(row.key) !== row.version ? { ...row, text } : row));
}

function passOnNews(name: string, text?: string): void {
  if (text === undefined) for (const script of scripts.values()) tell(script, { kind: 'pageNews', name });
  else if (scripts.size > 0) streamed = { text, timer: streamed?.timer ?? setTimeout(sendStreamed, STREAM_EVERY_MS) };
}

/** The host has no event for drawing an earlier swipe, and a script that draws replies itself would keep the wrong one. */
function announceSwipe(id: number | string): void {
  const [key] = [...rowElements()].find(([, row]) => indexOf(row) === Number(id)) ?? [];
  for (const script of scripts.values()) {
    if (script.pieces.get(String(key))?.text === 'hidden')
      tell(script, { kind: 'pageNews', name: 'character_message_rendered', argument: Number(id) });
  }
}

function sendStreamed(): void {
  if (!streamed) return;
  const { text, timer } = streamed;
  clearTimeout(timer);
  streamed = undefined;
  for (const script of scripts.values())
    if (script.readsText) tell(script, { kind: 'pageNews', name: 'stream_token_received', argument: text });
}

function showHidden(): void {
  const rows = rowElements();
  const wished = new Set([...scripts.values()].flatMap(({ hidden }) => hidden).filter((key) => rows.has(key)));
  // The chat is never left empty, as it would be after the one message on show has been deleted.
  if (wished.size === rows.size) wished.delete([...rows.keys()].at(-1) ?? 0);
  const hidden = [...rows].filter(([key]) => !showsAll && wished.has(key));
  const summary = JSON.stringify([wished.size, showsAll, hidden.map(([key]) => key)]);
  if (summary === hiddenBefore) return;
  hiddenBefore = summary;
  keepingEnd(() => {
    for (const [key, row] of rows) setRowHidden(row, !showsAll && wished.has(key));
    showHiddenCount(wished.size, showsAll, () => {
      showsAll = !showsAll;
      showHidden();
    });
  });
  if (hidden.length > 0) report({ kind: 'hiddenMessages', indices: hidden.map(([, row]) => indexOf(row)) });
}

function showWand(): void {
  const items = [...scripts.values()].flatMap((script) =>
    script.wand.map(({ id, ...looks }) => {
      const press = (): void => {
        countPress(script);
        tell(script, { kind: 'pieceEvent', place: 'wand', event: { type: 'click', target: id, init: {} } });
      };
      return { ...looks, card: script.name, press };
    }),
  );
  showWandItems(items);
}
