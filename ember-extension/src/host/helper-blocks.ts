// Keeps Tavern Helper from running what Ember leaves in the page as code.
//
// It runs any `<pre>` whose text looks like a document, without a sandbox. Ember's own blocks
// are never in a `<pre>`, but static HTML with the renderer off, snippets and reasoning are.

import { context, currentAvatar, type Message } from './context';

const LOOKS_LIKE_A_PAGE = /html>|<head>|<body/;
/** What Markdown makes of a fence, or else any one tag of a `<pre>` that the message wrote itself. */
const CODE = /<pre><code( class="[\w -]*")?>([^<]*)<\/code><\/pre>|<(\/?)pre(?=[\s/>])/gi;
/** Any other entity could spell a letter of what Tavern Helper looks for. */
const ODD_ENTITY = /&(?!(?:lt|gt|amp|quot);)[#a-zA-Z]/;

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

/** Code that it might run is shown the same, in an element that it does not look at. */
export function hideFromHelper(html: string, speaker: string): string {
  // Its settings are there before its script is.
  if (!isHelperLoaded() && !context().extensionSettings['tavern_helper']) return html;
  // First in the page, because among layers the first `!important` wins.
  if (!style) document.head.prepend((style = Object.assign(document.createElement('style'), { textContent: SHOW_THE_ORIGINAL })));
  // The host goes on to cut the speaker's name out of the markup, which could take an end tag along.
  const mayBeCut = speaker.includes('<');
  return html.replace(CODE, (whole, classes: string | undefined, code: string | undefined, slash: string) => {
    if (code === undefined) return slash ? '</div' : '<div data-ember-code';
    const harmless = !mayBeCut && !ODD_ENTITY.test(code) && !LOOKS_LIKE_A_PAGE.test(code.replaceAll('&lt;', '<').replaceAll('&gt;', '>'));
    return harmless ? whole : `<div data-ember-code><code${classes ?? ''}>${code}</code></div>`;
  });
}
