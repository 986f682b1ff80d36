// SillyTavern's context, as far as Ember uses it. Only this folder knows the host.

import type { Entry, JsonValue, Mark } from '../../generated/protocol';
import { host } from './modules';

export interface Extra {
  ember?: unknown;
  [name: string]: unknown;
}

export interface Message {
  name: string;
  mes: string;
  is_user: boolean;
  is_system: boolean;
  send_date: string | number;
  force_avatar?: string;
  original_avatar?: string;
  variables?: unknown;
  extra?: Extra;
  swipe_id?: number;
  swipes?: string[];
  swipe_info?: ({ extra?: Extra; send_date?: string | number } | null)[];
}

export interface Character {
  avatar: string;
  name: string;
  create_date?: unknown;
  json_data?: string;
  description?: unknown;
  personality?: unknown;
  scenario?: unknown;
  mes_example?: unknown;
  data?: {
    system_prompt?: unknown;
    post_history_instructions?: unknown;
    extensions?: Record<string, unknown>;
    first_mes?: unknown;
    alternate_greetings?: unknown;
    character_book?: { name?: unknown; entries?: unknown };
  };
}

export interface ChatData {
  version: number;
  entries: Record<string, Entry>;
  pages?: Record<string, number>;
}

export interface Metadata {
  integrity?: string;
  tainted?: boolean;
  main_chat?: unknown;
  variables?: unknown;
  world_info?: unknown;
  ember?: ChatData;
  emberUndo?: object;
  emberSave?: unknown;
  emberV4?: unknown;
}

export interface Stream {
  type: string;
  messageId: number;
  result: string;
  continueMessage: string;
  isFinished: boolean;
  isStopped: boolean;
  abortController: AbortController;
}

export interface HookContext {
  ch_name: unknown;
  isUser: boolean;
  isReasoning: boolean;
  messageId: number | string;
}

export type CardFields = Record<
  | 'description'
  | 'personality'
  | 'persona'
  | 'scenario'
  | 'mesExamples'
  | 'system'
  | 'jailbreak'
  | 'charDepthPrompt'
  | 'creatorNotes',
  string
>;

/** What a scan of the lorebooks gives. */
export interface Lore {
  worldInfoBefore: string;
  worldInfoAfter: string;
  worldInfoExamples: { position: number; content: string }[];
  worldInfoDepth: { depth: number; role: number; entries: string[] }[];
  anBefore: string[];
  anAfter: string[];
  outletEntries: Record<string, string[]>;
}

export interface Context {
  chat: Message[];
  chatMetadata: Metadata;
  characters: Character[];
  characterId: string | undefined;
  groups: { id: string; name: string; members: string[]; disabled_members: string[]; generation_mode?: number }[];
  groupId: string | null;
  name1: string;
  name2: string;
  constants: { unset: string };
  getRequestHeaders: () => Record<string, string>;
  onlineStatus: string;
  streamingProcessor: Stream | null;
  extensionSettings: Record<string, Record<string, JsonValue> | undefined>;
  extensionPrompts: Record<string, { value: string; position: number; depth: number; role: number }>;
  mainApi: string;
  powerUserSettings: {
    personas: Record<string, string>;
    auto_scroll_chat_to_bottom: boolean;
    waifuMode: boolean;
    sysprompt: { enabled: boolean; name?: string; content: string; post_history?: string };
    persona_description_lorebook?: string;
    experimental_macro_engine?: boolean;
  };
  chatCompletionSettings: { preset_settings_openai?: string; extensions?: Record<string, unknown> };
  macros: { engine: { addPreProcessor(change: (text: string) => string, options: object): void } };
  eventTypes: Record<string, string>;
  eventSource: {
    on(type: string, listener: (...args: never[]) => unknown): void;
    removeListener(type: string, listener: (...args: never[]) => unknown): void;
    makeFirst(type: string, listener: (...args: never[]) => unknown): void;
    emit(type: string, ...args: unknown[]): Promise<void>;
  };
  messageFormatter: {
    addHook(hook: (text: string, context: HookContext) => string, options: { stage: string; order: number }): void;
  };
  ConnectionManagerRequestService: {
    getSupportedProfiles(): { id: string; name: string }[];
    sendRequest(profile: string, messages: object[], tokens: number, options: object): Promise<{ content?: string }>;
  };
  swipe: {
    state(): string;
    hide(): void;
    show(): void;
    to(event: null, direction: 'left' | 'right', options: object): Promise<void>;
  };
  messageFormatting: (text: string, name: string, isSystem: boolean, isUser: boolean, index: number) => string;
  getCurrentChatId: () => string | undefined;
  substituteParams: (text: string) => string;
  getThumbnailUrl: (type: string, file: string) => string;
  getCharacterCardFields: () => CardFields;
  getWorldInfoPrompt: (newestFirst: string[], tokens: number, dryRun: boolean, alsoScanned: object) => Promise<Lore>;
  getWorldInfoNames: () => string[];
  timestampToMoment: (timestamp: unknown) => { valueOf(): number };
  loadWorldInfo: (name: string) => Promise<{ ember?: unknown } | null>;
  updateWorldInfoList: () => Promise<void>;
  reloadWorldInfoEditor: (name: string) => void;
  addOneMessage: (message: Message) => void;
  updateMessageBlock: (index: number, message: Message) => void;
  generate: (type: string, options: object) => Promise<unknown>;
  setExtensionPrompt: (key: string, text: string, position: number, depth: number, scan: boolean, role: number) => void;
}

declare const SillyTavern: { getContext(): Context };

/** A snapshot, so never keep one across an `await`. */
export function context(): Context {
  return SillyTavern.getContext();
}

export function onHostEvent(name: string, listener: (...args: never[]) => unknown): void {
  const { eventSource, eventTypes } = context();
  eventSource.on(eventTypes[name] as string, listener);
}

/** Before the listeners that are there already. */
export function onHostEventFirst(name: string, listener: (...args: never[]) => unknown): void {
  const { eventSource, eventTypes } = context();
  eventSource.makeFirst(eventTypes[name] as string, listener);
}

export function emitHostEvent(name: string, ...args: unknown[]): Promise<void> {
  const { eventSource, eventTypes } = context();
  return eventSource.emit(eventTypes[name] as string, ...args);
}

export function externalMediaAllowed(): boolean {
  return host.isExternalMediaAllowed();
}

export function chatElement(): HTMLElement {
  return document.querySelector('#chat') as HTMLElement;
}

/** The avatar of the character who is selected, or speaking in a group. */
export function currentAvatar(): string | null {
  const { characters, characterId } = context();
  return characters[Number(characterId ?? NaN)]?.avatar ?? null;
}

export const MARK_VERSION = 1;

/** A mark of a later format is read as far as we know it, and never written over. */
export function hasLaterMark(extra: Extra | undefined): boolean {
  return Number((extra?.ember as { version?: unknown } | undefined)?.version) > MARK_VERSION;
}

/** Ember's mark in a message's `extra`, which anybody may have written. */
export function markIn(extra: Extra | undefined): Mark | null {
  if (!extra?.ember) return null;
  const { stamp, cutOff, seal } = extra.ember as Record<string, unknown>;
  const text = (value: unknown): string | null => (typeof value === 'string' ? value : null);
  return { stamp: text(stamp), cutOff: text(cutOff), seal: text(seal) };
}
