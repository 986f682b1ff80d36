// Takes frames, links and `meta` elements out of markup before the browser parses it.
//
// This works on the text, on purpose. A tag's name cannot be escaped or encoded, so no parser
// in any state can make an `iframe` out of text that lacks `<iframe`. Parsing, cleaning and
// serializing would have to agree with the second parse, and that is where sanitizers fail.
// The price is that these few words are also renamed inside a comment or a `textarea`.

import { boot } from '../channel';
import { exec, lowerCase, slice } from './primitives';

/** Marks the element that stands in for a `link`. */
export const LINK_MARK = 'data-ember-link';

export const FRAME_NAMES = boot.page.frameElements;

// The prefix is XML's. `\s` would also match characters that XML allows in one.
const TAG = new RegExp(
  `<(/?)(?:[^\\t\\n\\f\\r <>/:]*:)?(link|meta|${FRAME_NAMES.join('|')})(?=[\\t\\n\\f\\r />]|$)`,
  'gi',
);

/** Each stand-in does nothing, and is parsed as the original is: empty, raw text, or showing its fallback. */
function standIn(name: string): string {
  if (name === 'iframe') return 'noembed';
  return name === 'object' || name === 'fencedframe' || name === 'portal' ? 'span' : 'basefont';
}

export function withoutFramesAndLinks(markup: string): string {
  let result = '';
  let copied = 0;
  TAG.lastIndex = 0;
  for (let match = exec(TAG, markup); match; match = exec(TAG, markup)) {
    const name = lowerCase(match[2]);
    const opens = match[1] === '';
    result += `${slice(markup, copied, match.index)}${opens ? '<' : '</'}${standIn(name)}`;
    if (opens) result += name === 'link' ? ` ${LINK_MARK}` : ' data-ember-removed';
    copied = TAG.lastIndex;
  }
  return result + slice(markup, copied);
}
