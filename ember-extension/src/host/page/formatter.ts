// Swaps blocks for tokens before Markdown, and tokens for empty elements after it.

import type { Formatted } from '../../generated/protocol';
import { format } from '../../runtime';
import { createdAt } from '../data/card-identity';
import { declaresVariables } from '../data/cards';
import { characterOf } from '../data/characters';
import { chatElement, context, markIn, type HookContext, type Message } from '../api/context';
import { host } from '../api/modules';
import { showOriginalMessages, speakerForHelper } from '../neighbours/tavern-helper';
import { keepCodeFromRenderers, leaveCodeAlone } from '../neighbours/inert-code';
import { indexOf, markSwipe, noteDrawn, swipeOf } from '../chat/messages';
import { carry, filledFence, type Carried } from '../neighbours/prompt-templates';
import { hasTracker } from '../tracker/source';
import { isStreaming, keepBlocksInPlace, PENDING_ATTRIBUTE, SLOT_ATTRIBUTE } from './streaming';

/** What a stream had really delivered when it last wrote a message's text. */
const arrivals = new WeakMap<Message, { mes: string; received: string }>();
/** The blocks of each message that wait for ST-Prompt-Template, by token. */
const templates = new WeakMap<Message, Map<string, Carried>>();
/** The two hooks run back to back for one message. */
let between: (Formatted & { message: Message }) | undefined;
let forStandIn = false;

export function hookFormatter(): void {
  const { messageFormatter } = context();
  // Last before Markdown, to see what other extensions add, and first after it.
  messageFormatter.addHook(swapBlocks, { stage: 'afterRegex', order: 1000 });
  messageFormatter.addHook(placeSlots, { stage: 'afterMarkdown', order: 0 });
  keepCodeFromRenderers();
  new MutationObserver(takeFilledTemplates).observe(chatElement(), { subtree: true, childList: true });
}

/** A message as the host would draw it, with slots only for the blocks that have a fence or a script. */
export function formatForStandIn(index: number): string {
  const { chat, messageFormatting } = context();
  const { mes, name, is_system: isSystem, is_user: isUser, extra } = chat[index] as Message;
  forStandIn = true;
  try {
    return messageFormatting((extra?.['display_text'] as string | undefined) ?? mes, name, isSystem, isUser, index);
  } finally {
    forStandIn = false;
  }
}

function swapBlocks(text: string, { messageId, isUser, isReasoning }: HookContext): string {
  between = undefined;
  leaveCodeAlone(false);
  showOriginalMessages();
  const index = Number(messageId);
  const { chat, streamingProcessor: stream } = context();
  const message = chat[index];
  if (!message || isReasoning) return text;
  noteDrawn(message);

  const streaming = isStreaming(index);
  // Stop can land between a chunk and its drawing, which then still gets a made-up closer.
  if (streaming || (stream?.messageId === index && stream.isFinished && host.isGenerating())) {
    arrivals.set(message, { mes: message.mes, received: (stream?.continueMessage ?? '') + (stream?.result ?? '') });
  }
  const arrival = arrivals.get(message);
  const received = arrival?.mes === message.mes ? arrival.received : null;
  const speaker = speakerForHelper(message);
  const formatted = format(text, {
    isUser: Boolean(isUser),
    streaming,
    hasVariables: declaresVariables() || hasTracker(),
    forStandIn,
    received,
    mark: markIn(message.extra),
    speaker,
    speakerCreated: speaker === null ? 0 : createdAt(characterOf(speaker)),
  });
  if (!formatted) return text;
  if (formatted.mark) markSwipe(message, swipeOf(message), formatted.mark);
  leaveCodeAlone(formatted.leftToHelper);
  for (const carried of formatted.templates.map(carry)) {
    if (carried)
      templates.set(message, (templates.get(message) ?? new Map<string, Carried>()).set(carried.token, carried));
  }
  if (formatted.tokens.length > 0) between = { ...formatted, message };
  if (between && streaming) keepBlocksInPlace(index);
  return formatted.text;
}

function placeSlots(html: string): string {
  if (!between) return html;
  const { message, pattern, stills } = between;
  const tokens = new Set(between.tokens);
  between = undefined;
  // Markdown makes a paragraph of a token, or a code block if it was indented.
  const token = `(${pattern})`;
  const placed = new RegExp(`<p>${token}</p>|<pre><code>\\s*${token}\\s*</code></pre>|${token}`, 'g');
  return html.replace(placed, (match, inParagraph?: string, inCode?: string) => {
    const found = inParagraph ?? inCode ?? match;
    if (!tokens.has(found)) return match;
    if (stills.includes(found)) return `<span ${PENDING_ATTRIBUTE}=${found}> </span>`;
    // With the blank, which never shows, no extension takes a reply that is only a block for one still to come.
    return `<span ${SLOT_ATTRIBUTE}=${found}> ${templates.get(message)?.get(found)?.html ?? ''}</span>`;
  });
}

/** Points each slot whose template has been filled in at the block that came of it. */
function takeFilledTemplates(records: MutationRecord[]): void {
  const added = records.flatMap(({ addedNodes }) => [...addedNodes]).filter((node) => node instanceof Element);
  for (const carrier of added.flatMap((element) => [
    ...element.querySelectorAll<HTMLTemplateElement>(`[${SLOT_ATTRIBUTE}] > template`),
  ])) {
    const slot = carrier.parentElement;
    const message = slot && context().chat[indexOf(slot)];
    const carried = message && templates.get(message)?.get(slot.getAttribute(SLOT_ATTRIBUTE) ?? '');
    const fence = carried && filledFence(carrier, carried);
    if (!fence) continue;
    carrier.remove();
    const [token] =
      format(fence, {
        isUser: message.is_user,
        streaming: false,
        hasVariables: false,
        received: null,
        mark: null,
        speaker: null,
        speakerCreated: 0,
      })?.tokens ?? [];
    // A template may leave nothing that is a block.
    if (token) slot.setAttribute(SLOT_ATTRIBUTE, token);
    else slot.remove();
  }
}
