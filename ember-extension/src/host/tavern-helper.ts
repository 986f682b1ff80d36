// What Ember's blocks need where Tavern Helper is installed.

import { context, currentAvatar, type Message } from './context';

/** Its streaming mode hides a message's text behind a copy, in which no app of Ember's runs. */
const SHOW_THE_ORIGINAL = `@layer ember {
  .mes_text:has(~ .TH-streaming):has([data-ember-slot]):not(:has(~ .TH-streaming iframe)) { display: block !important; }
  .mes_text:has([data-ember-slot]) ~ .TH-streaming:not(:has(iframe)) { display: none !important; }
}`;

let style: HTMLStyleElement | undefined;

export function isHelperLoaded(): boolean {
  return 'TavernHelper' in window;
}

/** The avatar of the message's character, if Tavern Helper is there to take over. */
export function speakerForHelper({ original_avatar: member }: Message): string | null {
  if (!isHelperLoaded()) return null;
  return context().groupId ? (typeof member === 'string' ? member : null) : currentAvatar();
}

/** Its rules are costly, so they are added only once Tavern Helper is known to be there. */
export function showOriginalMessages(): void {
  // Its settings are there before its script is.
  if (style || (!isHelperLoaded() && !context().extensionSettings['tavern_helper'])) return;
  // First in the page, because among layers the first `!important` wins.
  document.head.prepend((style = Object.assign(document.createElement('style'), { textContent: SHOW_THE_ORIGINAL })));
}
