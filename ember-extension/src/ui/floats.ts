// What a card's script has floating over the chat.
//
// The script's own frame lies over the chat and nowhere else, cut down to the boxes that it names.
// The cut also holds for input. So nothing of it can reach the message box, and all of it gives
// way while a request is on screen.

import { chatElement } from '../host/api/context';
import { t } from '../host/api/widgets';
import { h } from './dom';
import { setFloating } from './panel';

type Box = [number, number, number, number];

const GRIP_PX = 28;
/** A press that moves less than this is a tap. */
const DRAG_PX = 5;

const all = new Set<Floats>();
const requests = new Set<object>();
const room = new ResizeObserver(placeAll);

export function noteRequest(request: object, isOnScreen: boolean): void {
  if (isOnScreen) requests.add(request);
  else requests.delete(request);
  placeAll();
}

function placeAll(): void {
  for (const floats of all) floats.place();
}

export class Floats {
  readonly #part: HTMLElement;
  readonly #name: string;
  readonly #grip = h('button', { type: 'button', class: 'ember-float-grip' });
  #boxes: Box[] = [];
  #offset = { x: 0, y: 0 };
  #isFolded = false;

  /** `part` is the script's element in the panel. */
  constructor(part: HTMLElement, name: string) {
    this.#part = part;
    this.#name = name;
    all.add(this);
    for (const element of [chatElement(), document.body]) room.observe(element);
    setFloating(part, true);
    part.after(this.#grip);
    this.#watchGrip();
    this.place();
  }

  show(boxes: Box[]): void {
    this.#boxes = boxes;
    this.#isFolded &&= boxes.length > 0;
    this.place();
  }

  remove(): void {
    all.delete(this);
    this.#grip.remove();
    setFloating(this.#part, false);
  }

  place(): void {
    const { left, top, width, height } = chatElement().getBoundingClientRect();
    const boxes = requests.size > 0 ? [] : this.#boxes;
    const edge = (side: number, pick: (...all: number[]) => number): number =>
      pick(...boxes.map((it) => it[side] ?? 0));
    // Moved, they stay as far inside the chat as they were.
    const x = clamp(this.#offset.x, Math.min(0, -edge(0, Math.min)), Math.max(0, width - edge(2, Math.max)));
    const y = clamp(this.#offset.y, Math.min(0, -edge(1, Math.min)), Math.max(0, height - edge(3, Math.max)));
    if (boxes.length > 0) this.#offset = { x, y };
    const outline = ([x1, y1, x2, y2]: Box): string => `M${x1} ${y1}H${x2}V${y2}H${x1}Z`;
    const isShown = boxes.length > 0 && !this.#isFolded;
    const values = {
      left: `${left}px`,
      top: `${top}px`,
      width: `${width}px`,
      height: `${height}px`,
      shift: isShown ? `${x}px ${y}px` : '0px 0px',
      // One pixel stays, because browsers slow the timers of a frame that is out of view.
      cut: `path("${(isShown ? boxes : [[0, 0, 1, 1] as Box]).map(outline).join('')}")`,
    };
    for (const [name, value] of Object.entries(values)) this.#part.style.setProperty(`--ember-float-${name}`, value);

    const grip = this.#grip;
    grip.hidden = boxes.length === 0;
    if (grip.hidden) return;
    const [x1, y1] = boxes[0] as Box;
    const gripLeft = clamp(x1 + x - GRIP_PX * 0.6, 0, width - GRIP_PX);
    const gripTop = clamp(y1 + y - GRIP_PX * 0.6, 0, height - GRIP_PX);
    Object.assign(grip.style, { left: `${left + gripLeft}px`, top: `${top + gripTop}px` });
    grip.ariaExpanded = String(!this.#isFolded);
    grip.ariaLabel = grip.title = t`Fold or move what ${this.#name} shows over the chat`;
  }

  #watchGrip(): void {
    const grip = this.#grip;
    let press: { x: number; y: number; from: { x: number; y: number } } | undefined;
    let hasMoved = false;
    grip.addEventListener('pointerdown', ({ clientX: x, clientY: y, pointerId }) => {
      [press, hasMoved] = [{ x, y, from: this.#offset }, false];
      grip.setPointerCapture(pointerId);
    });
    grip.addEventListener('pointermove', ({ clientX, clientY }) => {
      if (!press) return;
      const [x, y] = [clientX - press.x, clientY - press.y];
      hasMoved ||= Math.hypot(x, y) > DRAG_PX;
      if (hasMoved) this.#offset = { x: press.from.x + x, y: press.from.y + y };
      this.place();
    });
    grip.addEventListener('lostpointercapture', () => (press = undefined));
    grip.addEventListener('click', () => {
      if (!hasMoved) this.#isFolded = !this.#isFolded;
      hasMoved = false;
      this.place();
    });
  }
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}
