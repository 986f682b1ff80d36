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
  export function generateRawData(request: { prompt: string; responseLength: number }): Promise<unknown>;
  export function extractMessageFromData(data: unknown): string | undefined;
  export function saveSettings(): Promise<void>;
}

declare module '*/scripts/group-chats.js' {
  export const is_group_generating: boolean;
  export function generateGroupWrapper(byAutoMode: boolean, type: string, options: object): Promise<unknown>;
}

declare module '*/scripts/extensions/regex/engine.js' {
  export const regex_placement: { USER_INPUT: number; AI_OUTPUT: number };
  export function getRegexedString(text: string, placement: number, options?: object): string;
}

declare module '*/scripts/world-info.js' {
  export const world_info: { charLore?: { name: string; extraBooks: string[] }[] };
  export const worldInfoCache: Map<string, unknown>;
}

declare module '*/scripts/chats.js' {
  export function isExternalMediaAllowed(): boolean;
}

declare module '*/scripts/popup.js' {
  export const POPUP_TYPE: { TEXT: number; CONFIRM: number };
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
  export function copyText(text: string): Promise<void>;
}

declare module '*/scripts/RossAscends-mods.js' {
  export function getMessageTimeStamp(): string;
}

declare module '*/scripts/i18n.js' {
  export function t(strings: TemplateStringsArray, ...values: (string | number)[]): string;
}

declare module '*/lib.js' {
  export const DOMPurify: {
    addHook(name: string, hook: (node: Node, data: unknown, config: { MESSAGE_SANITIZE?: boolean }) => void): void;
    sanitize(html: string, config: object): string;
  };
  export const hljs: {
    getLanguage(name: string): object | undefined;
    highlight(source: string, options: { language: string }): { value: string };
    highlightAuto(source: string): { value: string };
  };
}

declare module '*/scripts/world-info.js' {
  export const selected_world_info: string[];
  export const world_info: { charLore?: { name: string; extraBooks?: string[] }[] };
  export function loadWorldInfo(name: string): Promise<{ entries?: Record<string, unknown> } | null | undefined>;
}
