// Runs in the frame that shows a piece: what a card's scripts have put into a message, beside the
// message box or into the settings. None of their code runs here. Nodes come in, and input goes back.

import type { FromApp } from '../frames/envelope';
import { stateOf, type FromPieceFrame, type ToPieceFrame } from '../frames/stand-in-envelope';
import { pinViewportUnits } from '../guest/stage';
import { draw, keyOf, pictures, withPictures } from './draw';
import frameStyles from './frame.css';

const FORWARDED = `click dblclick pointerdown pointerup mousedown mouseup keydown keyup input change focusin focusout`;
const COPIED = 'key code keyCode which button clientX clientY ctrlKey shiftKey altKey metaKey isComposing'.split(' ');

const outgoing = new MessageChannel();
const incoming = new MessageChannel();
const sheets = new Map<string, HTMLStyleElement>();
let gesture = 0;
let reported: number | undefined;
let isDrawn = false;

parent.postMessage('ports', '*', [outgoing.port2, incoming.port2]);
document.head.append(Object.assign(document.createElement('style'), { textContent: frameStyles }));

incoming.port1.onmessage = ({ data }: MessageEvent<ToPieceFrame>) => {
  if (data.kind === 'pieceLook') dress(data);
  else if (data.kind === 'pieceFonts') {
    for (const { family, weight, file } of data.fonts)
      document.fonts.add(new FontFace(family, `url(${URL.createObjectURL(file)})`, { weight, display: 'swap' }));
  } else {
    draw(document.body, data.nodes);
    isDrawn = true;
  }
  pinViewportUnits();
  measure();
};
new ResizeObserver(measure).observe(document.documentElement);
for (const type of ['transitionend', 'animationend', 'load']) document.addEventListener(type, measure, true);
for (const type of FORWARDED.split(' ')) addEventListener(type, forward, true);

function post(message: FromPieceFrame): void {
  outgoing.port1.postMessage({ kind: 'notice', gesture, text: JSON.stringify(message) } satisfies FromApp);
}

function dress(look: Extract<ToPieceFrame, { kind: 'pieceLook' }>): void {
  for (const [address, file] of look.pictures)
    if (!pictures.has(address)) pictures.set(address, URL.createObjectURL(file));
  const wanted = new Set(look.sheets.map(withPictures));
  for (const [css, element] of sheets) if (!wanted.has(css) && sheets.delete(css)) element.remove();
  let next: Element | null = null;
  for (const css of [...wanted].reverse()) {
    const element = sheets.get(css) ?? Object.assign(document.createElement('style'), { textContent: css });
    if (!element.isConnected) document.head.insertBefore(element, next);
    sheets.set(css, element);
    next = element;
  }
  document.body.className = look.classes;
}

function forward(event: Event): void {
  const { type, target } = event;
  const key = target instanceof Element ? keyOf(target) : undefined;
  if (!(target instanceof Element) || key === undefined) return;
  if (type === 'click' && isScriptsToDo(target)) event.preventDefault();
  if (['click', 'change', 'keydown'].includes(type) && event.isTrusted) gesture += 1;
  const init = Object.fromEntries(COPIED.map((name) => [name, Reflect.get(event, name)]));
  const state = type === 'input' || type === 'change' ? stateOf(target) : undefined;
  post({ kind: 'event', event: { type, target: key, init, ...(state !== undefined && { state }) } });
}

/** The click does these things in the script's frame, where a listener can still prevent them. */
function isScriptsToDo(target: Element): boolean {
  const control = target.closest('label')?.control ?? target;
  return control.matches('input[type=checkbox], input[type=radio]') || target.closest('summary') !== null;
}

function measure(): void {
  if (!isDrawn) return;
  const flow = Math.ceil(document.documentElement.getBoundingClientRect().height);
  const stage = parseFloat(getComputedStyle(document.documentElement).getPropertyValue('--ember-stage')) || 0;
  const height = Math.max(flow, hasPopUp() ? stage : 0);
  if (height !== reported) post({ kind: 'height', height: (reported = height) });
}

/** It adds nothing to the flow, and a low frame would cut it off. */
function hasPopUp(): boolean {
  let element = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  while (element && getComputedStyle(element).position !== 'fixed') element = element.parentElement;
  return element?.checkVisibility({ checkOpacity: true }) ?? false;
}
