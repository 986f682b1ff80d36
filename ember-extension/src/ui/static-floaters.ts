// Finds and measures what a static block shows outside the flow of its content.

/** Enough for any card, and a bound on the work for a page of thousands of cells. */
const MAX_ELEMENTS = 1500;
/** The most room that is made for content which could scroll instead. */
const MAX_OVERLAY_HEIGHT = 560;

export interface Floater {
  element: Element;
  pseudo: '::before' | '::after' | null;
  /** It takes its size from the block, as a dialog's backdrop does. */
  isOverlay: boolean;
  /** What it is positioned against, which for a tooltip is its trigger. */
  anchor: Element | null;
  /** How high the block must be for it not to scroll, if its height is a share of the block's. */
  roomToUnfold: number;
  /** Where it is now. For an overlay, where its content is. */
  measure: () => DOMRect;
}

/** The visible, positioned parts of `view` that have something to read, outer ones first. */
export function floatersIn(view: Element): Floater[] {
  const found: Floater[] = [];
  let left = MAX_ELEMENTS;
  const visit = (element: Element): void => {
    if (left-- <= 0) return;
    const style = getComputedStyle(element);
    if (style.display === 'none' || style.opacity === '0') return;
    if (floats(style) && hasContent(element) && element.checkVisibility()) {
      const isOverlay = spans(element, view);
      const measure = () => (isOverlay ? contentBox(element) : element.getBoundingClientRect());
      const anchor = element instanceof HTMLElement ? element.offsetParent : null;
      const parts = isOverlay ? [...element.children] : style.position === 'fixed' || anchor === view ? [element] : [];
      const roomToUnfold = Math.max(0, ...parts.map(roomFor));
      found.push({ element, pseudo: null, isOverlay, anchor, roomToUnfold, measure });
    }
    if (!(element instanceof HTMLElement)) return;
    for (const pseudo of ['::before', '::after'] as const) {
      const style = getComputedStyle(element, pseudo);
      if (/^"[^"]|attr\(/.test(style.content) && floats(style) && element.checkVisibility()) {
        const anchor = getComputedStyle(element).position === 'static' ? (element.offsetParent ?? view) : element;
        const measure = () => pseudoBox(anchor, style);
        found.push({ element, pseudo, isOverlay: false, anchor, roomToUnfold: 0, measure });
      }
    }
    for (const child of element.children) visit(child);
  };
  visit(view);
  return found;
}

function floats({ position, display, visibility, opacity, animationIterationCount }: CSSStyleDeclaration): boolean {
  const isShown = display !== 'none' && visibility === 'visible' && opacity !== '0';
  // Snow and sparks drift out of a card on purpose.
  return isShown && /absolute|fixed/.test(position) && !animationIterationCount.includes('infinite');
}

function hasContent(element: Element): boolean {
  return element.textContent.trim() !== '' || element.matches('img, :has(img)');
}

function spans(element: Element, view: Element): boolean {
  const [box, whole] = [element.getBoundingClientRect(), view.getBoundingClientRect()];
  const isLevel = Math.abs(box.top - whole.top) <= 2;
  return isLevel && (Math.abs(box.bottom - whole.bottom) <= 2 || element.clientWidth >= view.clientWidth - 2);
}

function roomFor(panel: Element): number {
  const hidden = panel.scrollHeight - panel.clientHeight;
  const { maxHeight } = getComputedStyle(panel);
  if (hidden <= 1 || !/^[1-9][\d.]*%$/.test(maxHeight)) return 0;
  const share = parseFloat(maxHeight) / 100;
  return Math.min((panel.getBoundingClientRect().height + hidden) / share, MAX_OVERLAY_HEIGHT);
}

function contentBox(overlay: Element): DOMRect {
  const range = new Range();
  range.selectNodeContents(overlay);
  const { x, y, width, height } = range.getBoundingClientRect();
  const boxes = [...overlay.children].map((child) => child.getBoundingClientRect().height);
  const unscrolled = Math.max(Math.min(height, MAX_OVERLAY_HEIGHT), ...boxes);
  // Content that starts below the top keeps that distance, on both sides.
  const margin = Math.max(0, y - overlay.getBoundingClientRect().top);
  const sticksOut = y + height > overlay.getBoundingClientRect().bottom;
  return new DOMRect(x, y, width, unscrolled + (sticksOut ? 2 * margin : 0));
}

/** No method gives the box of a pseudo-element, but its computed lengths are all in pixels. */
function pseudoBox(anchor: Element, style: CSSStyleDeclaration): DOMRect {
  const sum = (...names: string[]): number =>
    names.reduce((total, name) => total + (parseFloat(style.getPropertyValue(name)) || 0), 0);
  const edges = (...sides: string[]): number =>
    style.boxSizing === 'border-box' ? 0 : sum(...sides.flatMap((side) => [`padding-${side}`, `border-${side}-width`]));
  const { x, y } = anchor.getBoundingClientRect();
  const shift = new DOMMatrix(style.transform);
  return new DOMRect(
    x + anchor.clientLeft + sum('left', 'margin-left') + shift.e,
    y + anchor.clientTop + sum('top', 'margin-top') + shift.f,
    sum('width') + edges('left', 'right'),
    sum('height') + edges('top', 'bottom'),
  );
}
