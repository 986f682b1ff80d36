// The parts of SillyTavern's modules that Ember uses.

declare module '*/script.js' {
  export const isChatSaving: boolean;
  export const user_avatar: string;
  export function isGenerating(): boolean;
  export function setSendButtonState(busy: boolean): void;
  export function setExternalAbortController(controller: AbortController): void;
  export function syncMesToSwipe(index: number): boolean;
  export function syncSwipeToMes(index: number, swipe: number): boolean;
  export function refreshSwipeButtons(updateCounters: boolean): void;
  export function generateRawData(request: {
    prompt: string | object[];
    responseLength?: number;
    instructOverride?: boolean;
  }): Promise<unknown>;
  export function extractMessageFromData(data: unknown): string | undefined;
  export const amount_gen: number;
  export const system_avatar: string;
  export function extractJsonFromData(data: unknown, options: object): string;
  export function getGenerateUrl(api: string): string;
  export function isStreamingEnabled(): boolean;
  export function getMaxPromptTokens(): number;
  export function parseMesExamples(examples: string, isInstruct: boolean): string[];
  export function createRawPrompt<Line>(
    lines: Line[],
    api: string,
    withoutInstruct: boolean,
    asCharacter: boolean,
    system: string,
    prefill: string,
  ): Line[] | string;
  export function getFirstDisplayedMessageId(): number;
  export function updateMessageElement(message: object, options: { messageId: number }): [Element];
  export function updateViewMessageIds(first: number): void;
  export function selectCharacterById(index: number): Promise<void>;
  export function openCharacterChat(name: string): Promise<void>;
  export function showMoreMessages(count: number): Promise<void>;
  export function saveSettings(): Promise<void>;
}

declare module '*/scripts/group-chats.js' {
  export const is_group_generating: boolean;
  export function openGroupById(id: string): Promise<boolean>;
  export function openGroupChat(id: string, name: string): Promise<void>;
  export function findGroupMemberId(nameOrNumber: string): number | undefined;
  export function generateGroupWrapper(byAutoMode: boolean, type: string, options: object): Promise<unknown>;
}

declare module '*/scripts/extensions/regex/engine.js' {
  export const regex_placement: { USER_INPUT: number; AI_OUTPUT: number };
  export function getRegexedString(text: string, placement: number, options?: object): string;
}

declare module '*/scripts/openai.js' {
  export function setOpenAIMessages(chat: object[]): object[];
  export function setOpenAIMessageExamples(examples: string[]): object[];
  export function prepareOpenAIMessages(
    parts: object,
    dryRun: boolean,
  ): Promise<[{ role: 'system' | 'user' | 'assistant'; content: string }[] | null, unknown]>;
  export function sendOpenAIRequest(
    type: string,
    prompt: object[],
    signal: AbortSignal,
    options: object,
  ): Promise<unknown>;
}

declare module '*/scripts/textgen-settings.js' {
  export function getTextGenGenerationData(
    prompt: string,
    tokens: number,
    impersonates: boolean,
    continues: boolean,
    guidance: null,
    type: string,
  ): Promise<object>;
  export function generateTextGenWithStreaming(
    data: object,
    signal: AbortSignal,
  ): Promise<() => AsyncIterable<{ text: string }>>;
}

declare module '*/scripts/authors-note.js' {
  export function setFloatingPrompt(): void;
}

declare module '*/scripts/chats.js' {
  export function isExternalMediaAllowed(): boolean;
}

declare module '*/scripts/popup.js' {
  export const POPUP_TYPE: { TEXT: number; CONFIRM: number; INPUT: number };
  export class Popup {
    constructor(content: Element, type: number, input: string, options: object);
    dlg: HTMLDialogElement;
    show(): Promise<unknown>;
    completeCancelled(): Promise<unknown>;
  }
}

declare module '*/scripts/tokenizers.js' {
  export function getTokenCountAsync(text: string): Promise<number>;
}

declare module '*/scripts/user.js' {
  export function getCurrentUserHandle(): string;
}

declare module '*/scripts/utils.js' {
  export function getStringHash(text: string): number;
  export function copyText(text: string): Promise<void>;
}

declare module '*/scripts/RossAscends-mods.js' {
  export function getMessageTimeStamp(): string;
}

declare module '*/scripts/i18n.js' {
  export function translate(otherwise: string, key: string): string;
  export function getCurrentLocale(): string;
}

declare module '*/lib.js' {
  export const DOMPurify: {
    addHook(name: string, hook: (node: Node, data: unknown, config: { MESSAGE_SANITIZE?: boolean }) => void): void;
    sanitize(html: string, config: object): string;
  };
  export function morphdom(live: Node, next: Element, options: { childrenOnly: true }): void;
  export const hljs: {
    getLanguage(name: string): object | undefined;
    highlight(source: string, options: { language: string }): { value: string };
    highlightAuto(source: string): { value: string };
  };
}

declare module '*/scripts/world-info.js' {
  export const selected_world_info: string[];
  export const world_info_include_names: boolean;
  export const worldInfoCache: Map<string, unknown>;
  export const world_info: { charLore?: { name: string; extraBooks?: string[] }[] };
  export function loadWorldInfo(name: string): Promise<{ entries?: Record<string, unknown> } | null | undefined>;
}
