// The arrow keys, on which the host swipes the last reply away or opens its editor.

/** `claim` may take such a key for itself. It hears only those that are not part of typing. */
export function onSwipeKey(claim: () => boolean): void {
  addEventListener(
    'keydown',
    (event) => {
      if (!/^Arrow/.test(event.key) || document.querySelector('dialog:modal')) return;
      const isTyping =
        document.activeElement?.matches('input, select, textarea:not(#send_textarea), [contenteditable]') === true ||
        document.querySelector<HTMLTextAreaElement>('#send_textarea')?.value !== '';
      if (!isTyping && claim()) event.stopPropagation();
    },
    true,
  );
}
