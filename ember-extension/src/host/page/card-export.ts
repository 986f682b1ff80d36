// The host's buttons that export the open card, which announce nothing.

/** Each export waits for `mayExport`. */
export function guardCardExports(mayExport: () => Promise<boolean>): void {
  let isAllowed = false;
  const hold = (event: Event): void => {
    const button = event.target instanceof Element && event.target.closest<HTMLElement>('.export_format');
    if (!button || isAllowed) return;
    event.stopImmediatePropagation();
    void mayExport().then((may) => {
      isAllowed = may;
      if (may) button.click();
      isAllowed = false;
    });
  };
  document.addEventListener('click', hold, { capture: true });
}
