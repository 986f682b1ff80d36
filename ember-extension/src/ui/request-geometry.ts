// Where a request may be drawn, and whether anything of SillyTavern's is in the way.

/** A request may stick out of its area by its own padding, and is then pulled in. */
const OVERHANG_PX = 14;
const MIN_WIDTH_PX = 260;
/** Anything smaller than this both ways is a floating button, which a request need not wait for. */
const PROBE_STEP_PX = 90;

/** The part of an element that is inside the window. */
export function visibleBox(element: Element): DOMRect {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  return new DOMRect(x, y, Math.min(right, innerWidth) - x, Math.min(bottom, innerHeight) - y);
}

export function fitsVertically(box: DOMRect, area: DOMRect): boolean {
  return box.top >= area.top - OVERHANG_PX && box.bottom <= area.bottom + OVERHANG_PX;
}

export function isSameBox(a: DOMRect, b: DOMRect): boolean {
  return (['left', 'top', 'width', 'height'] as const).every((side) => Math.abs(a[side] - b[side]) < 1);
}

export function overlap(a: DOMRect, b: DOMRect): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** Puts a fixed element over `place`, wide enough to read and wholly inside `area` and the window. */
export function placeOver(element: HTMLElement, place: DOMRect, area: DOMRect): void {
  const clamp = (value: number, least: number, most: number): number =>
    Math.round(Math.max(least, Math.min(value, most)));
  const width = clamp(place.width, MIN_WIDTH_PX, area.width);
  element.style.width = `${width}px`;
  element.style.left = `${clamp(Math.max(place.left, area.left), 0, area.right - width)}px`;
  element.style.top = `${clamp(Math.max(place.top, area.top), 0, area.bottom - element.offsetHeight)}px`;
}

/** Whether a drawer, a menu or a dialog lies over `box`. What is inside `region` is a message's, and does not count. */
export function isUnderHostInterface(box: DOMRect, region: Element): boolean {
  // Seen from the document, an app in full screen is its block's element. Firefox shows a shadow root nothing outside itself.
  const root = region.getRootNode();
  const ground = root instanceof ShadowRoot ? root.host : region;
  const isInterface = (element: Element): boolean => {
    if (ground.contains(element) || element.contains(ground)) return false;
    const { width, height } = element.getBoundingClientRect();
    return Math.max(width, height) >= PROBE_STEP_PX;
  };
  return probes(box.left, box.width).some((x) =>
    probes(box.top, box.height).some((y) => {
      const stack = document.elementsFromPoint(x, y);
      const depth = stack.indexOf(ground);
      return (depth < 0 ? stack : stack.slice(0, depth)).some(isInterface);
    }),
  );
}

function probes(start: number, length: number): number[] {
  const span = length - 2 * OVERHANG_PX;
  const steps = Math.max(1, Math.ceil(span / PROBE_STEP_PX));
  return Array.from({ length: steps + 1 }, (_, step) => start + OVERHANG_PX + (span * step) / steps);
}
