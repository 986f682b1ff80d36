// A message inside the app's frame, where a browser would open a dialog.
//
// It is drawn in the frame and not by the host, so an app's words never pass for Ember's.

import { always } from './events';
import styles from './notice.css';

export interface Notice {
  text: string;
  /** The first value of a text field, if there is to be one. */
  field?: string;
  /** By label. Each closes the notice, and the first is the one that Enter presses. */
  actions: Record<string, (value: string) => void>;
}

/** A notice further than this from the last click might be off screen. */
const NEAR_PX = 320;
const MAX_LINES = 20;

const sheet = new CSSStyleSheet();
let pointerY = Infinity;
let next: Notice | undefined;
let brief: Notice | undefined;
let box: HTMLElement | undefined;
/** What was said since the reader last did anything. A browser would have shown each in turn. */
let lines: string[] = [];

export const isInNotice = (event: Event): boolean => box !== undefined && event.composedPath().includes(box);

export function installNotices(): void {
  always('pointerdown', (event) => {
    if (!isInNotice(event)) pointerY = event.clientY;
  });
  for (const type of ['click', 'keydown'] as const) {
    always(type, (event) => {
      if (event.isTrusted) lines = [];
    });
  }
}

export function say(text: string): void {
  // An open question stays. What the app says next is only its reaction to getting no answer.
  const question = lines.length > 0 && next && Object.keys(next.actions).length > 1 ? next : undefined;
  if (!question) show({ text, actions: { OK: () => undefined } });
}

/** Closes by itself, unless it has joined something that the reader has yet to answer. */
export function sayBriefly(text: string, ms: number): void {
  const joins = lines.length > 0 && next !== undefined && next !== brief;
  say(text);
  if (joins) return;
  const shown = (brief = next);
  setTimeout(() => {
    if (next !== shown) return;
    close();
    next = undefined;
    lines = [];
  }, ms);
}

export function show(notice: Notice): void {
  if (lines.at(-1) !== notice.text) lines = [...lines, notice.text].slice(-MAX_LINES);
  const wanted = (next = { ...notice, text: lines.join('\n') });
  const drawIfWanted = (): void => {
    if (next === wanted) draw(wanted);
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

function draw({ text, field, actions }: Notice): void {
  close();
  const notice = (box = document.createElement('ember-notice'));
  const add = <Name extends 'span' | 'input' | 'button'>(name: Name, properties: object): HTMLElementTagNameMap[Name] => {
    const element = notice.appendChild(document.createElement(name));
    Object.assign(element, properties);
    return element;
  };
  notice.role = 'alert';
  add('span', { textContent: text });
  const input = field === undefined ? undefined : add('input', { value: field, ariaLabel: text });
  const buttons = Object.entries(actions).map(([label, action]) => {
    const onclick = (): void => {
      close();
      next = undefined;
      action(input?.value ?? '');
    };
    return add('button', { type: 'button', textContent: label, onclick });
  });
  notice.addEventListener('keydown', (event) => {
    if (event.key === 'Escape') buttons.at(-1)?.click();
    if (event.key === 'Enter' && event.target === input && !event.isComposing) buttons[0]?.click();
  });
  for (const type of ['click', 'keydown', 'keyup', 'pointerdown']) notice.addEventListener(type, (event) => event.stopPropagation());

  const flow = document.documentElement.offsetHeight;
  if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  sheet.replaceSync(styles);
  // Everything outside a modal dialog is inert, and a popover is drawn above it.
  (document.querySelector('dialog:modal') ?? document.body).append(notice);
  if ('showPopover' in notice) Object.assign(notice, { popover: 'manual' }).showPopover();
  place(notice.offsetHeight + 8, flow);
  input?.focus();
  input?.select();
}

/** Below the content, where it covers nothing, unless that is far from where the reader is looking. */
function place(height: number, flow: number): void {
  if (innerHeight - pointerY > Math.max(NEAR_PX, height + 32)) {
    sheet.insertRule(`ember-notice{--top:${pointerY + 32}px;--bottom:auto}`);
  } else {
    sheet.insertRule(`html{min-height:${Math.max(flow + height, flow === 0 ? innerHeight : 0)}px!important}`);
  }
}
