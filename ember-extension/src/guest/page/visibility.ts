// Whether the reader can see the app.

import { getterOf, uncurry } from '../guards/primitives';

const isHidden = getterOf(Document.prototype, 'hidden');
const rootOf = getterOf(Document.prototype, 'documentElement');
const isIntersecting = getterOf(IntersectionObserverEntry.prototype, 'isIntersecting');
const observe = uncurry(IntersectionObserver.prototype.observe);
const disconnect = uncurry(IntersectionObserver.prototype.disconnect);

/** Starts to watch, and gives the function that tells. The answer is no until the first drawing. */
export function watchVisibility(): () => boolean {
  let inView = false;
  // Without a root, the observer measures against SillyTavern's window and its scrolling chat.
  const observer = new IntersectionObserver((entries) => {
    inView = isIntersecting(entries[entries.length - 1] as IntersectionObserverEntry);
  });
  const observeRoot = (): void => {
    const root = rootOf(document) as HTMLElement | null;
    inView = false;
    disconnect(observer);
    if (root) observe(observer, root);
  };
  observeRoot();
  new MutationObserver(observeRoot).observe(document, { childList: true });
  return () => inView && !isHidden(document);
}
