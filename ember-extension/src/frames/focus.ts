// Takes the keyboard back from an app that grabbed it while the user was typing.
//
// The guard inside the frame covers the ordinary ways; this covers the rest. It matters beyond
// comfort, because a key that lands in an app counts as the user acting there.

let typingIn: HTMLElement | undefined;
let tabbing = false;

/** `check` is called with the frame that has just taken the focus from a text field. */
export function watchFocus(check: (frame: Element) => void): void {
  addEventListener('keydown', ({ key }) => (tabbing = key === 'Tab'), true);
  addEventListener('focusin', () => ((tabbing = false), (typingIn = undefined)), true);
  addEventListener('pointerdown', () => (typingIn = undefined), true);
  addEventListener(
    'focusout',
    ({ target }) => {
      const isField = target instanceof HTMLElement && target.matches('textarea, input, [contenteditable]');
      typingIn = isField && !tabbing ? target : undefined;
    },
    true,
  );
  addEventListener('blur', () => {
    // The active element is up to date only after the event.
    setTimeout(() => {
      const frame = document.activeElement?.shadowRoot?.activeElement;
      if (frame && typingIn) check(frame);
    });
  });
}

export function giveFocusBack(): void {
  typingIn?.focus({ preventScroll: true });
}
