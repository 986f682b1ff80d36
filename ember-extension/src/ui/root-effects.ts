// Firefox paints the top layer through the root element's effects, which a message's style sheet can set.

const PLAIN = { filter: 'none', opacity: '1', 'mask-image': 'none', 'clip-path': 'none' };

/** Turns off any effect that the root has now, and gives the way to turn it on again. Nothing, if it has none. */
export function suspendRootEffects(): (() => void) | undefined {
  const root = document.documentElement;
  const computed = getComputedStyle(root);
  if (Object.entries(PLAIN).every(([name, plain]) => computed.getPropertyValue(name) === plain)) return undefined;
  // A transition would outrank even an important declaration.
  const restorers = Object.entries({ 'transition-property': 'none', ...PLAIN }).map(([name, plain]) => {
    const [value, priority] = [root.style.getPropertyValue(name), root.style.getPropertyPriority(name)];
    root.style.setProperty(name, plain, 'important');
    return () => root.style.setProperty(name, value, priority);
  });
  return () => restorers.forEach((restore) => restore());
}
