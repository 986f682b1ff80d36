// Finds what the script shows outside the skeleton. The frame lies over the chat, and the page cuts
// it down to these boxes, so they are the script's real elements with real input.

type Box = [number, number, number, number];

/** Room for a shadow or a badge. */
const MARGIN_PX = 6;

export function floatingBoxes(unseen: Element[]): Box[] {
  if (!(document.body as HTMLElement | null)) return [];
  if (document.querySelector('dialog:modal')) return [[0, 0, innerWidth, innerHeight]];
  const boxes: Box[] = [];
  const visit = (element: Element): void => {
    const style = getComputedStyle(element);
    if (unseen.includes(element) || style.display === 'none' || style.opacity === '0') return;
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    const isOnScreen = width > 0 && height > 0 && right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
    const isShown = isOnScreen && style.visibility === 'visible' && paints(element, style, width * height);
    const isWithin = ([x1, y1, x2, y2]: Box): boolean => x1 <= left && y1 <= top && x2 >= right && y2 >= bottom;
    if (isShown && !boxes.some(isWithin)) {
      const box = [left - MARGIN_PX, top - MARGIN_PX, right + MARGIN_PX, bottom + MARGIN_PX];
      boxes.push(box.map((edge) => Math.round(Math.max(-1e4, Math.min(edge, 1e4)))) as Box);
    }
    // A menu may hang out of its button, and a fixed window out of anything.
    if (!isShown || style.overflow === 'visible') for (const child of element.children) visit(child);
    else for (const child of element.children) if (getComputedStyle(child).position === 'fixed') visit(child);
  };
  for (const child of document.body.children) visit(child);
  return boxes;
}

/** A wrapper shows nothing, and a veil that lets clicks through must not take them from the chat. */
function paints(element: Element, style: CSSStyleDeclaration, area: number): boolean {
  if (style.pointerEvents === 'none' && area > (innerWidth * innerHeight) / 2) return false;
  const hasContent = (pseudo: string): boolean => getComputedStyle(element, pseudo).content !== 'none';
  return (
    !/^rgba\(.*, 0\)$/.test(style.backgroundColor) ||
    style.backgroundImage !== 'none' ||
    style.borderTopWidth !== '0px' ||
    style.boxShadow !== 'none' ||
    style.cursor === 'pointer' ||
    element.matches('img, svg, canvas, video, audio, input, select, textarea, button, progress') ||
    [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== '') ||
    hasContent('::before')
  );
}
