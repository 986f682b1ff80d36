// Where Ember's own controls for a card go in the host's page.

/** Between the chat and the message box. */
export function placeCardArea(element: HTMLElement): void {
  document.querySelector('#form_sheld')?.before(element);
}

/** Among the quick replies. */
export function placeScriptButtons(element: HTMLElement): void {
  document.querySelector('#send_form')?.prepend(element);
}

/** In the menu behind the wand. */
export function placeMenuItem(element: HTMLElement): void {
  document.querySelector('#extensionsMenu')?.append(element);
}
