// A small stand-in for SillyTavern's context, made of what the app may read anyway.

import { boot } from '../channel';
import { events } from './events';
import { messageText } from './messages';
import { callGenericPopup, POPUP_RESULT, POPUP_TYPE } from './popup';
import { snapshot, withMacros } from './snapshot';
import { noteMissing } from './unavailable';
import { getVariables } from './variables';

/** The release whose interface Ember follows. Cards compare it with the oldest that they run on. */
const TAVERN_HELPER_VERSION = '4.9.3';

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

let copy: { of: object; messages: unknown[] } | undefined;

/** Each message is copied when it is first read. One that the app may not read fails there. */
function chat(): unknown[] {
  if (copy?.of !== snapshot) {
    const messages: unknown[] = [];
    for (let index = 0; index < snapshot.length; index++) {
      let message: object | undefined;
      const get = (): object => (message ??= storedMessage(index));
      const set = (value: object): void => void (message = value);
      Object.defineProperty(messages, index, { get, set, enumerable: true, configurable: true });
    }
    copy = { of: snapshot, messages };
  }
  return copy.messages;
}

function storedMessage(index: number): object {
  const { name, role, is_hidden: hidden, message, swipe_id, swipes } = messageText(index);
  const extra = role === 'system' ? { type: 'narrator' } : {};
  const stored = { name, is_user: role === 'user', is_system: hidden, mes: message, swipe_id, swipes, extra };
  const variables = (): unknown[] =>
    swipes.map((_, swipe) => (swipe === swipe_id ? getVariables({ type: 'message', message_id: index }) : {}));
  // Not enumerable, so that copying a message does not fail on variables that the app may not read.
  return Object.defineProperty(stored, 'variables', { get: variables });
}
