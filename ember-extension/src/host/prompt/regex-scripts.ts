// The user's and the character's regex scripts.

import { context, type Message } from '../api/context';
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

/** A message's text as a prompt has it, with this many messages after it. */
export function asPrompted({ mes, is_user: isUser }: Pick<Message, 'mes' | 'is_user'>, depth: number): string {
  const placement = isUser ? host.regex_placement.USER_INPUT : host.regex_placement.AI_OUTPUT;
  return host.getRegexedString(mes, placement, { isPrompt: true, depth });
}

/** The scripts that write templates into lorebook entries. The host would run them too late for that. */
export function templateWriters(): { write: (text: string) => string; isScoped: boolean }[] {
  const { disabledExtensions } = context().extensionSettings as { disabledExtensions?: unknown };
  if (Array.isArray(disabledExtensions) && disabledExtensions.includes('regex')) return [];
  // The host expands the macros of a replacement, and their values must not become part of a template.
  const shielded = (text: string): string =>
    text.replace(/\{(?=\{(?!match\}\}))|<(?=(user|bot|char|group|charifnotgroup)>)/gi, '$&\uFDD3');
  const { GLOBAL, PRESET, SCOPED } = host.SCRIPT_TYPES;
  return [GLOBAL, PRESET, SCOPED].flatMap((type) =>
    host
      .getScriptsByType(type, { allowedOnly: true })
      .filter((each) => each.promptOnly && each.placement?.includes(host.regex_placement.WORLD_INFO))
      .filter(({ replaceString }) => replaceString?.includes('<%'))
      .map((each) => {
        const script = { ...each, replaceString: shielded(each.replaceString ?? '') };
        const write = (text: string): string => host.runRegexScript(script, shielded(text)).replaceAll('\uFDD3', '');
        return { write, isScoped: type === SCOPED };
      }),
  );
}
