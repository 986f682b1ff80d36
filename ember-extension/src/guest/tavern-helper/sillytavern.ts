// A small stand-in for SillyTavern's context, made of what the app may read anyway.

import type { ReplyWay } from '../../generated/protocol';
import { boot } from '../channel';
import { chat, reloadCurrentChat, saveChat } from './chat-copy';
import { events } from './events';
import { messages } from './messages';
import { inOrder } from './order';
import { callGenericPopup, POPUP_RESULT, POPUP_TYPE } from './popup';
import { triggerSlash } from './slash';
import { variableFunctions } from './slash-variables';
import { withMacros } from './snapshot';
import { miss, noteMissing, unavailable } from './unavailable';

/** The release whose interface Ember follows. Cards compare it with the oldest that they run on. */
const TAVERN_HELPER_VERSION = '4.9.3';

const WAYS: Record<string, ReplyWay> = {
  normal: 'next',
  regenerate: 'regenerate',
  continue: 'continue',
  swipe: 'swipe',
};

let looksForTemplates: boolean | undefined;

export const versions = {
  getTavernHelperVersion: () => TAVERN_HELPER_VERSION,
  getFrontendVersion: () => TAVERN_HELPER_VERSION,
};

export function makeSillyTavern(): object {
  const chatId = boot.chatName ?? undefined;
  const context: object = noteMissing('SillyTavern', {
    get name1() {
      return withMacros('{{user}}');
    },
    get name2() {
      return withMacros('{{char}}');
    },
    get chat() {
      return chat();
    },
    get extensionSettings() {
      return templateSettings();
    },
    saveChat,
    reloadCurrentChat,
    // Variables are saved as they are set.
    saveMetadata: () => Promise.resolve(),
    variables: { local: variableFunctions(false), global: variableFunctions(true) },
    generate,
    swipe: noteMissing('SillyTavern.swipe', {
      left: () => reply('swipeBack'),
      right: () => reply('swipe'),
      to: (_: unknown, direction: unknown) => reply(direction === 'left' ? 'swipeBack' : 'swipe'),
    }),
    deleteLastMessage: () => messages.deleteChatMessages([-1], { refresh: 'none' }),
    openCharacterChat: (name: unknown) => inOrder({ kind: 'openLinkedChat', link: { by: 'name', name: String(name) } }),
    executeSlashCommands: runScript,
    executeSlashCommandsWithOptions: runScript,
    chatId,
    getCurrentChatId: () => chatId,
    getContext: () => context,
    substituteParams: (text?: string | number) => withMacros(String(text ?? '')),
    callGenericPopup,
    POPUP_TYPE,
    POPUP_RESULT,
    eventTypes: events.tavern_events,
    event_types: events.tavern_events,
    eventSource: noteMissing('SillyTavern.eventSource', {
      on: events.eventOn,
      once: events.eventOnce,
      makeFirst: events.eventMakeFirst,
      makeLast: events.eventMakeLast,
      removeListener: events.eventRemoveListener,
    }),
  });
  return context;
}

/**
 * An opening page may not go on until it finds ST-Prompt-Template, whose work Ember does. Other
 * code gets no settings at all, since it would keep its data there and not in a place that is saved.
 */
function templateSettings(): object | undefined {
  looksForTemplates ??= JSON.stringify(boot.page).includes('EjsTemplate');
  if (looksForTemplates) return Object.freeze({ EjsTemplate: Object.freeze({ enabled: true }) });
  return void miss('SillyTavern.extensionSettings');
}

async function reply(way: ReplyWay): Promise<void> {
  await inOrder({ kind: 'generate', way });
}

async function generate(type = 'normal'): Promise<void> {
  if (!Object.hasOwn(WAYS, type)) throw unavailable(`SillyTavern.generate('${type}')`);
  await reply(WAYS[type] as ReplyWay);
}

async function runScript(script: unknown): Promise<object> {
  return { pipe: await triggerSlash(script), isError: false, isAborted: false };
}
