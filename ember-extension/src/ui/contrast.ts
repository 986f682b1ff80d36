// Keeps text readable where an author chose a background and left the colour to the browser.
//
// In a tab that colour is black. Here it is the theme's, which may be as light as the background.

/** Enough for any card, and a bound on the work for a page of thousands of cells. */
const MAX_ELEMENTS = 1500;
/** Styled in the weakest layer, so a colour that the author sets later still wins. */
const ATTRIBUTE = 'data-ember-ink';

const inks = new WeakMap<Element, string>();

/** `themeColour` is the colour that `root` inherits. It needs the rules of `contrast.css`. */
export function mendContrast(root: ParentNode, themeColour: string): void {
  let left = MAX_ELEMENTS;
  const visit = (element: Element, inherited: string): void => {
    const style = getComputedStyle(element);
    if (left-- <= 0 || style.display === 'none') return;
    const ground = lightness(style.backgroundColor) ?? lightness(style.backgroundImage);
    let colour = inherited;
    if (ground !== undefined && (style.color === inherited || inks.has(element))) {
      const clashes = Math.abs(ground - (lightness(inherited) ?? 0)) < 0.35;
      const ink = clashes ? (ground > 0.5 ? 'dark' : 'light') : '';
      if (ink !== (element.getAttribute(ATTRIBUTE) ?? '')) element.setAttribute(ATTRIBUTE, ink);
      if (ink || inks.has(element)) inks.set(element, ink);
      if (ink) colour = style.color;
    }
    if (!(element instanceof SVGElement)) for (const child of element.children) visit(child, colour);
  };
  for (const element of root.children) visit(element, themeColour);
}

/** From 0 to 1, of the first colour in a computed value, unless that is mostly transparent. */
function lightness(value: string): number | undefined {
  const [red, green, blue, alpha = 1] = /rgba?\(([^)]+)/.exec(value)?.[1]?.split(',').map(Number) ?? [];
  if (red === undefined || green === undefined || blue === undefined || alpha < 0.7) return undefined;
  return (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
}
