// What Ember's blocks need where Tavern Helper is installed.

import { context, currentAvatar, emitHostEvent, type Character, type Message } from '../api/context';

/** Its streaming mode hides a message's text behind a copy, in which no app of Ember's runs. */
const SHOW_THE_ORIGINAL = `@layer ember {
  .mes_text:has(~ .TH-streaming):has([data-ember-slot]):not(:has(~ .TH-streaming iframe)) { display: block !important; }
  .mes_text:has([data-ember-slot]) ~ .TH-streaming:not(:has(iframe)) { display: none !important; }
}`;

const SCRIPT_FRAME = 'iframe[id^="TH-script--"]';

let style: HTMLStyleElement | undefined;

export function isHelperLoaded(): boolean {
  return 'TavernHelper' in window;
}

/** It runs a character's scripts if the user has switched them on there, and never in a group. */
export function runsInHelper({ name, avatar }: Character): boolean {
  const { extensionSettings, groupId } = context();
  const settings = extensionSettings['tavern_helper'] as
    { script?: { enabled?: { characters?: unknown } } } | undefined;
  const enabled = settings?.script?.enabled?.characters;
  return isHelperLoaded() && !groupId && Array.isArray(enabled) && (enabled.includes(name) || enabled.includes(avatar));
}

/** MVU can be one of the user's own scripts there, for every character. */
export function isMvuInHelper(): boolean {
  return 'Mvu' in window && runsAnyScriptInHelper();
}

export function runsAnyScriptInHelper(): boolean {
  return document.querySelector(`body > ${SCRIPT_FRAME}`) !== null;
}

/** Works its switch for the selected character's scripts. Returns whether that was found. */
export function setScriptsInHelper(on: boolean): boolean {
  const list = document.querySelector('#tavern_helper [data-container-type="character"]');
  const toggle = list?.parentElement?.previousElementSibling?.querySelector<HTMLInputElement>('input[type="checkbox"]');
  if (toggle && toggle.checked !== on) toggle.click();
  return Boolean(toggle);
}

/** It looks for front ends after the host's events, and this one makes other extensions do the least. */
export function letHelperFindFrontEnds(): void {
  void emitHostEvent('MORE_MESSAGES_LOADED');
}

export function onHelperScriptsChange(listener: () => void): void {
  const isScript = (node: Node): boolean => node instanceof Element && node.matches(SCRIPT_FRAME);
  new MutationObserver((records) => {
    if (records.some(({ addedNodes, removedNodes }) => [...addedNodes, ...removedNodes].some(isScript))) listener();
  }).observe(document.body, { childList: true });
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
