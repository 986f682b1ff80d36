// Living beside ST-Prompt-Template. While it is on, the templates of a prompt are left to it, since
// nothing could keep it from running them too. It also fills in the `<% … %>` of a block.
//
// That extension evaluates a message's HTML, where a block is only an empty slot. So the slot
// carries the block's template tags, with a short reference for each stretch between them, and
// the block is put together again from what comes back. Ember evaluates nothing itself: the
// extension's own order, settings and sandbox apply, and it gets no tag that it would not
// have met without Ember.

import type { BlockTemplate } from '../../generated/protocol';
import { context } from '../api/context';
import { host } from '../api/modules';

/** Private-use characters, which mean nothing to Markdown, HTML or a template. */
const reference = (index: number): string => `\ue000${index}\ue001`;
const REFERENCE = /\ue000(\d+)\ue001/g;

/** A block's source in pieces: literal text at even places, template tags at odd ones. */
export interface Carried extends BlockTemplate {
  pieces: string[];
  /** Inert markup for the slot. */
  html: string;
}

/** It is loaded, and set to work on prompts. */
export function templatesRunElsewhere(): boolean {
  const settings = context().extensionSettings['EjsTemplate'];
  return 'EjsTemplate' in window && settings?.['enabled'] !== false && settings?.['generate_enabled'] !== false;
}

/** Works its main switch. Returns whether templates are Ember's now. */
export function takeOverTemplates(): boolean {
  document.querySelector<HTMLInputElement>('#pt_enabled:checked')?.click();
  return !templatesRunElsewhere();
}

/** Nothing if the extension is absent, or would have left this block alone. */
export function carry(template: BlockTemplate): Carried | undefined {
  const settings = context().extensionSettings['EjsTemplate'];
  if (!settings || (template.fenced && !settings['code_blocks_enabled'])) return undefined;
  const pieces = splitAtTags(template.body);
  const offered = template.fenced ? undefined : tagsInPlainView(pieces, Boolean(settings['code_blocks_enabled']));
  const isOffered = (index: number): boolean => index % 2 === 1 && (offered?.has(index) ?? true);
  if (!pieces.some((_, index) => isOffered(index))) return undefined;
  const carrier = document.createElement('template');
  carrier.content.append(pieces.map((piece, index) => (isOffered(index) ? piece : reference(index))).join(''));
  return { ...template, pieces, html: carrier.outerHTML };
}

/** The block as a fence, once the extension has been through its carrier. */
export function filledFence(
  carrier: HTMLTemplateElement,
  { pieces, html, fenced, language }: Carried,
): string | undefined {
  if (carrier.outerHTML === html) return undefined;
  // A renderer would have read a fence as text, and the browser any other block as markup.
  const filled = fenced ? carrier.content.textContent : carrier.innerHTML;
  const body = filled.replace(REFERENCE, (whole, index: string) => pieces[Number(index)] ?? whole);
  const ticks = '`'.repeat((body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1);
  return `${ticks}${language}\n${body.replace(/\n$/, '')}\n${ticks}`;
}

function splitAtTags(body: string): string[] {
  const pieces: string[] = [];
  for (let from = 0; ;) {
    const open = body.indexOf('<%', from);
    const close = open < 0 ? -1 : body.indexOf('%>', open + 2);
    if (close < 0) return [...pieces, body.slice(from)];
    pieces.push(body.slice(from, open), body.slice(open, close + 2));
    from = close + 2;
  }
}

/** The host's sanitizer would have dropped scripts, handlers and comments, and the tags in them. */
function tagsInPlainView(pieces: string[], alsoInCode: boolean): Set<number> {
  const marked = pieces.map((piece, index) => (index % 2 === 1 ? reference(index) : piece)).join('');
  const dropped = alsoInCode ? ['style'] : ['style', 'pre'];
  const kept = host.DOMPurify.sanitize(marked, { FORBID_TAGS: dropped, ADD_FORBID_CONTENTS: dropped });
  return new Set([...kept.matchAll(REFERENCE)].map(([, index]) => Number(index)));
}
