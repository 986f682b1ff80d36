// Swaps blocks for tokens before Markdown, and tokens for empty elements after it.

import { isGenerating } from '/script.js';

import { format } from '../runtime';
import { context, markIn, type HookContext, type Message } from './context';
import { hideFromHelper, speakerForHelper } from './helper-blocks';
import { markMessage } from './messages';
import { t } from './widgets';

export const SLOT_ATTRIBUTE = 'data-ember-slot';
export const PENDING_ATTRIBUTE = 'data-ember-pending';

/** What a stream had really delivered when it last wrote a message's text. */
const arrivals = new WeakMap<Message, { mes: string; received: string }>();
/** The two hooks run back to back for one message. */
let between: { tokens: string[]; pattern: string; streaming: boolean } | undefined;
let leftToHelper = false;

export function hookFormatter(): void {
  const { messageFormatter } = context();
  // Last before Markdown, to see what other extensions add, and first after it.
  messageFormatter.addHook(swapBlocks, { stage: 'afterRegex', order: 1000 });
  messageFormatter.addHook(placeSlots, { stage: 'afterMarkdown', order: 0 });
  messageFormatter.addHook((html, { ch_name: speaker }) => (leftToHelper ? html : hideFromHelper(html, String(speaker))), { stage: 'afterMarkdown', order: 1000 });
  document.body.style.setProperty('--ember-pending-text', JSON.stringify(t`Being written…`));
}

export function isStreaming(index: number): boolean {
  const { streamingProcessor: stream, chat } = context();
  if (!stream || stream.isFinished || stream.isStopped || stream.abortController.signal.aborted) return false;
  const continuing = stream.messageId === -1 && stream.type === 'continue' && index === chat.length - 1;
  return isGenerating() && (stream.messageId === index || continuing);
}

function swapBlocks(text: string, { messageId, isUser, isReasoning }: HookContext): string {
  between = undefined;
  leftToHelper = false;
  const index = Number(messageId);
  const { chat, streamingProcessor: stream } = context();
  const message = chat[index];
  if (!message || isReasoning) return text;

  const streaming = isStreaming(index);
  // Stop can land between a chunk and its drawing, which then still gets a made-up closer.
  if (streaming || (stream?.messageId === index && stream.isFinished && isGenerating())) {
    arrivals.set(message, { mes: message.mes, received: (stream?.continueMessage ?? '') + (stream?.result ?? '') });
  }
  const arrival = arrivals.get(message);
  const received = !streaming && arrival?.mes === message.mes ? arrival.received : null;
  const formatted = format(text, { isUser: Boolean(isUser), streaming, received, mark: markIn(message.extra), speaker: speakerForHelper(message) });
  if (!formatted) return text;
  if (formatted.mark) markMessage(index, formatted.mark);
  ({ leftToHelper } = formatted);
  if (formatted.tokens.length > 0) between = { tokens: formatted.tokens, pattern: formatted.pattern, streaming };
  return formatted.text;
}

function placeSlots(html: string): string {
  if (!between) return html;
  const { pattern, streaming } = between;
  const tokens = new Set(between.tokens);
  between = undefined;
  // Markdown makes a paragraph of a token, or a code block if it was indented.
  const token = `(${pattern})`;
  const placed = new RegExp(`<p>${token}</p>|<pre><code>\\s*${token}\\s*</code></pre>|${token}`, 'g');
  return html.replace(placed, (match, inParagraph?: string, inCode?: string) => {
    const found = inParagraph ?? inCode ?? match;
    return tokens.has(found) ? `<span ${streaming ? PENDING_ATTRIBUTE : `${SLOT_ATTRIBUTE}=${found}`}></span>` : match;
  });
}
