// The keys on which the host swipes the last reply away.

/** `claim` may take such a key for itself. It hears only those that the host would act on. */
export function onSwipeKey(claim: (lastMessage: Element) => boolean): void {
  addEventListener(
    'keydown',
    (event) => {
      if (event.key !== 'ArrowLeft' && event.key !== 'ArrowRight') return;
      const last = document.querySelector('#chat > .last_mes');
      const isTyping =
        document.activeElement?.matches('input, select, textarea:not(#send_textarea), [contenteditable]') === true ||
        document.querySelector<HTMLTextAreaElement>('#send_textarea')?.value !== '';
      if (last && !isTyping && claim(last)) event.stopPropagation();
    },
    true,
  );
}
