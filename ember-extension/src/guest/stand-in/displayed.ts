// Tavern Helper's two calls for a message as it is displayed.

import { boot } from '../channel';
import { formatAsTavernRegexedString } from '../tavern-helper/regexes';
import { skeleton } from '.';

interface Showdown {
  Converter: new (options: object) => { makeHtml(text: string): string };
}

const MARKDOWN = {
  emoji: true,
  literalMidWordUnderscores: true,
  tables: true,
  underline: true,
  simpleLineBreaks: true,
  strikethrough: true,
  disableForced4SpacesIndentedSublists: true,
};
/** Code and tags come first, so that no quotation is found inside them. */
const QUOTATION =
  /<style>[^]*?<\/style>|```[^]*?```|`[^`\n]*`|<[^<>]*>|("[^"\n]*"|“[^”\n]*”|「[^」\n]*」|『[^』\n]*』)/g;

export function installDisplayed(): void {
  if (!boot.snapshot) return;
  for (const owner of [window, Reflect.get(window, 'TavernHelper') as object])
    Object.assign(owner, { retrieveDisplayedMessage, formatAsDisplayedMessage });
}

/** Empty for a message that is not in the page, and for an app without a stand-in. */
function retrieveDisplayedMessage(id: number | string): unknown {
  const place = [...(skeleton?.rows.values() ?? [])].find(({ row }) => row.index === Number(id));
  return (Reflect.get(window, 'jQuery') as (element: unknown) => unknown)(place?.root.isConnected && place.text);
}

/** It has to answer at once, so it does here what the host would: macros, the card's regex scripts and Markdown. */
function formatAsDisplayedMessage(written?: string | number): string {
  const replaced = formatAsTavernRegexedString(written ?? '', 'ai_output', 'display');
  const quoted = replaced.replace(QUOTATION, (all, quotation?: string) =>
    quotation === undefined ? all : `<q>${quotation}</q>`,
  );
  const { Converter } = Reflect.get(window, 'showdown') as Showdown;
  const holder = document.createElement('template');
  holder.innerHTML = new Converter(MARKDOWN).makeHtml(quoted);
  return holder.innerHTML;
}
