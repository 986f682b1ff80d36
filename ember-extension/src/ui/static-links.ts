// Follows a static block's links to its own parts, of which scriptless tabs and pop-ups are made.
//
// A real link would change the page's address, and `:target` never matches in a shadow root.
// The sanitizer has written both as attributes.

const LINK = 'inert-link';
const TARGET = 'inert-target';

/** `onFollowed` runs once the styles have changed, and before anything scrolls. */
export function followLinks(root: ShadowRoot, onFollowed: () => void): void {
  const follow = (event: Event): void => {
    const link = (event.target as Element).closest(`[${LINK}]`);
    if (!link) return;
    // The host may take a click on a message for a wish to edit it.
    event.stopPropagation();
    const target = root.getElementById(link.getAttribute(LINK) ?? '');
    root.querySelector(`[${TARGET}]`)?.removeAttribute(TARGET);
    target?.setAttribute(TARGET, '');
    for (let part = target; part; part = part.parentElement) {
      const { parentElement: parent } = part;
      if (parent instanceof HTMLDetailsElement && part.localName !== 'summary') parent.open = true;
    }
    onFollowed();
    target?.focus({ preventScroll: true });
    target?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  };
  root.addEventListener('click', follow);
  root.addEventListener('keydown', (event) => {
    if ((event as KeyboardEvent).key === 'Enter') follow(event);
  });
}
