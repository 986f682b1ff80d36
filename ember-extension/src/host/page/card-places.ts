// Where Ember's own controls for a card go in the host's page.

/** The element that holds the chat and the message box. */
export function chatColumn(): Element {
  return document.querySelector('#sheld') as Element;
}

/** Right below the chat. */
export function placePanel(element: HTMLElement): void {
  document.querySelector('#chat')?.after(element);
}

/** Right above the message box. */
export function placeCardArea(element: HTMLElement): void {
  document.querySelector('#form_sheld')?.before(element);
}

/** Above the message box, and below what Ember has to say about the card. */
export function placeDock(element: HTMLElement): void {
  document.querySelector('#form_sheld')?.prepend(element);
}

/** Among the quick replies. */
export function placeScriptButtons(element: HTMLElement): void {
  document.querySelector('#send_form')?.prepend(element);
}

/** In the menu behind the wand. */
export function placeMenuItem(element: HTMLElement): void {
  document.querySelector('#extensionsMenu')?.append(element);
}
