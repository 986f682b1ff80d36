// Notices when a script listens for input in a message's own markup, which must then be drawn as a
// piece: the real one cannot reach the script.

import { replaceMethod } from '../guards/primitives';

const INPUT = /^(click|dblclick|change|input|pointerdown|pointerup|mousedown|mouseup)$/;
/** What a regex script writes, and Markdown does not. The host puts `custom-` before a message's classes. */
const MARKUP = 'button, input, select, textarea, [class*="custom-"], [id]';

const listened = new WeakSet<object>();

/** Call it after Ember's own listeners are there. */
export function watchListeners(onNew: () => void): void {
  replaceMethod(EventTarget.prototype, 'addEventListener', (add, self, type: unknown, ...rest: unknown[]) => {
    const target = (self as EventTarget | undefined) ?? window;
    if (INPUT.test(String(type)) && !listened.has(target)) {
      listened.add(target);
      onNew();
    }
    return add(target, type, ...rest);
  });
}

export function isListenedTo(text: Element, words: Map<Node, unknown>): boolean {
  const isHeard = (node: Node): boolean =>
    listened.has(node) || (node instanceof HTMLElement && (node.onclick ?? node.onchange) !== null);
  const given = [...words.keys()];
  if (given.some(isHeard)) return true;
  const hasData = (node: HTMLElement): boolean => Object.keys(node.dataset).some((name) => !name.startsWith('ember'));
  if (!given.some((node) => node instanceof HTMLElement && (node.matches(MARKUP) || hasData(node)))) return false;
  for (let above: Node | null = text; above; above = above.parentNode) if (isHeard(above)) return true;
  return listened.has(window);
}
