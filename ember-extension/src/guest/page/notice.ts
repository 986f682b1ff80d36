// A message inside the app's frame, where a browser would open a dialog.
//
// It is drawn in the frame and not by the host, so an app's words never pass for Ember's.

import { boot } from '../channel';
import { listenFirst } from '../guards/listeners';
import styles from './notice.css';

export interface Notice {
  text: string;
  /** By label. Each closes the notice, and the last is the one that Escape presses. */
  actions: Record<string, () => void>;
}

/** A notice further than this from the last click might be off screen. */
const NEAR_PX = 320;
const MAX_LINES = 20;

const sheet = new CSSStyleSheet();
let pointerY = Infinity;
let current: Notice | undefined;
let brief: Notice | undefined;
let box: HTMLElement | undefined;
/** The frame's height before it made room for a notice. */
let roomBefore = 0;
/** What was said since the reader last did anything. A browser would have shown each in turn. */
let lines: string[] = [];

export const isInNotice = (event: Event): boolean => box !== undefined && event.composedPath().includes(box);

export function installNotices(): void {
  listenFirst('pointerdown', (event) => {
    if (!isInNotice(event)) pointerY = event.clientY;
  });
  // At another width the text wraps differently, and needs other room.
  let width = innerWidth;
  listenFirst('resize', () => {
    if (box && current && innerWidth !== width) draw(current);
    width = innerWidth;
  });
  for (const type of ['click', 'keydown'] as const) {
    listenFirst(type, (event) => {
      if (event.isTrusted) lines = [];
    });
  }
}

export function showMessage(text: string): void {
  // A notice that offers an action stays. What the app says next is only its reaction to being refused.
  const question = lines.length > 0 && current && Object.keys(current.actions).length > 1 ? current : undefined;
  if (!question) showNotice({ text, actions: { [boot.words.ok]: () => undefined } });
}

/** Closes by itself, unless it has joined something that the reader has yet to answer. */
export function showBriefMessage(text: string, ms: number): void {
  const joins = lines.length > 0 && current !== undefined && current !== brief;
  showMessage(text);
  if (joins) return;
  const shown = (brief = current);
  setTimeout(() => {
    if (current !== shown) return;
    close();
    current = undefined;
    lines = [];
  }, ms);
}

export function showNotice(notice: Notice): void {
  if (lines.at(-1) !== notice.text) lines = [...lines, notice.text].slice(-MAX_LINES);
  const wanted = (current = { ...notice, text: lines.join('\n') });
  const drawIfWanted = (): void => {
    if (current === wanted) draw(wanted);
  };
  // Not yet: the code that follows an `alert` often redraws the whole body.
  if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', () => setTimeout(drawIfWanted));
  else queueMicrotask(drawIfWanted);
}

function close(): void {
  box?.remove();
  box = undefined;
  sheet.replaceSync('');
}

function draw(shown: Notice): void {
  const [{ text, actions }, isBrief] = [shown, shown === brief];
  if (!box) roomBefore = innerHeight;
  close();
  const notice = (box = document.createElement('ember-notice'));
  const add = <Name extends 'span' | 'button'>(name: Name, properties: object): HTMLElementTagNameMap[Name] => {
    const element = notice.appendChild(document.createElement(name));
    Object.assign(element, properties);
    return element;
  };
  notice.role = 'alert';
  add('span', { textContent: text });
  const buttons = Object.entries(actions).map(([label, action]) => {
    const onclick = (): void => {
      close();
      current = undefined;
      action();
    };
    return add('button', { type: 'button', textContent: label, onclick });
  });
  notice.addEventListener('keydown', (event) => {
    if (event.key === 'Escape') buttons.at(-1)?.click();
  });
  for (const type of ['click', 'keydown', 'keyup', 'pointerdown'])
    notice.addEventListener(type, (event) => event.stopPropagation());

  if (!document.adoptedStyleSheets.includes(sheet))
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  sheet.replaceSync(styles);
  // Everything outside a modal dialog is inert, and a popover is drawn above it.
  (document.querySelector('dialog:modal') ?? document.body).append(notice);
  if ('showPopover' in notice) Object.assign(notice, { popover: 'manual' }).showPopover();
  place(notice.offsetHeight + 8, isBrief);
}

/** Below the content, where it covers nothing. Only one that waits for the reader comes to where they are looking. */
function place(height: number, isBrief: boolean): void {
  if (!isBrief && innerHeight - pointerY > Math.max(NEAR_PX, height + 32)) {
    sheet.insertRule(`ember-notice{--top:${pointerY + 32}px;--bottom:auto}`);
    return;
  }
  const fillsFrame =
    boot.page.viewport || (document.documentElement.offsetHeight === 0 && document.body.children.length > 1);
  // The transform keeps what the author has fixed to the window out of the room below it.
  const fixed = fillsFrame ? `height:${roomBefore}px!important;translate:0!important;` : '';
  sheet.insertRule(
    `html{${fixed}box-sizing:content-box!important;border-bottom:${height}px solid transparent!important}`,
  );
}
