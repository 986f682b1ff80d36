// The user's and the character's regex scripts.

import { context } from '../api/context';
import { host } from '../api/modules';

/** What becomes of text that the user types and sends. */
export function asTyped(text: string): string {
  return host.getRegexedString(text, host.regex_placement.USER_INPUT);
}

/** What the page would show if the message at this position had this text. */
export function asShown(index: number, text: string): string {
  const { chat } = context();
  const depth = chat.slice(index + 1).filter((message) => !message.is_system).length;
  const placement = chat[index]?.is_user ? host.regex_placement.USER_INPUT : host.regex_placement.AI_OUTPUT;
  return host.getRegexedString(text, placement, { characterOverride: chat[index]?.name, isMarkdown: true, depth });
}
