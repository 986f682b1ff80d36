// Which characters the app shows, so that only the font files that hold them are fetched.

const PRIVATE_USE: Span = [0xe000, 0xf8ff];

type Span = [first: number, last: number];

/** Starts with a letter, because text drawn on a canvas is not seen here. */
const seen = new Set(['a'.charCodeAt(0)]);
let watching = false;

function note(text: string | null): boolean {
  const before = seen.size;
  for (const character of text ?? '') seen.add(character.codePointAt(0) as number);
  return seen.size > before;
}

/** From now on, calls `listener` whenever the document gets a character that it never had. */
export function watchCharacters(listener: () => void): void {
  if (watching) return;
  watching = true;
  note(document.documentElement.textContent);
  new MutationObserver((records) => {
    const changed = records.flatMap(({ type, target, addedNodes }) =>
      type === 'characterData' ? [target] : [...addedNodes],
    );
    if (changed.filter((node) => note(node.textContent)).length > 0) listener();
  }).observe(document, { subtree: true, childList: true, characterData: true });
  addEventListener('input', (event) => note(event.data) && listener(), true);
}

/** Whether a face with this `unicode-range` may be needed. Icons are named in CSS, so they always may. */
export function isInUse(unicodeRange: string): boolean {
  const spans = [...unicodeRange.matchAll(/U\+(\w+)(?:-(\w+))?/gi)].map(([, first = '', last = first]): Span => [
    parseInt(first, 16),
    parseInt(last, 16),
  ]);
  if (spans.some(([first, last]) => first <= PRIVATE_USE[1] && last >= PRIVATE_USE[0])) return true;
  return [...seen].some((code) => spans.some(([first, last]) => first <= code && code <= last));
}
