// Everything that Ember takes from SillyTavern's modules. To use another export, add a line to `USED`.
//
// A static import of a name that SillyTavern has dropped, or of a file that it has moved, would stop
// Ember before it could say why. So the modules are loaded at the start, and read at each use, which
// also keeps their variables live.

import { Failure, phrase } from '../../phrase';

interface Popup {
  dlg: HTMLDialogElement;
  show(): Promise<unknown>;
  completeCancelled(): Promise<unknown>;
}

interface RegexScript {
  replaceString?: string;
  placement?: number[];
  promptOnly?: boolean;
}

interface PromptManager {
  activeCharacter: unknown;
  getPromptOrderForCharacter(character: unknown): { identifier: string; enabled: boolean }[];
  getPromptById(identifier: string): { name?: unknown; content?: unknown } | null;
  shouldTrigger(prompt: object, generation: string): boolean;
}

/** Only its type matters. */
const typed = <T>(): T => undefined as T;

const USED = {
  '/script.js': {
    isChatSaving: typed<boolean>(),
    user_avatar: typed<string>(),
    isGenerating: typed<() => boolean>(),
    setSendButtonState: typed<(busy: boolean) => void>(),
    setExternalAbortController: typed<(controller: AbortController) => void>(),
    syncMesToSwipe: typed<(index: number) => boolean>(),
    syncSwipeToMes: typed<(index: number, swipe: number) => boolean>(),
    refreshSwipeButtons: typed<(updateCounters: boolean) => void>(),
    generateRawData:
      typed<
        (request: {
          prompt: string | object[];
          responseLength?: number;
          instructOverride?: boolean;
        }) => Promise<unknown>
      >(),
    extractMessageFromData: typed<(data: unknown) => string | undefined>(),
    amount_gen: typed<number>(),
    system_avatar: typed<string>(),
    extractJsonFromData: typed<(data: unknown, options: object) => string>(),
    getGenerateUrl: typed<(api: string) => string>(),
    isStreamingEnabled: typed<() => boolean>(),
    getMaxPromptTokens: typed<() => number>(),
    parseMesExamples: typed<(examples: string, isInstruct: boolean) => string[]>(),
    createRawPrompt:
      typed<
        <Line>(
          lines: Line[],
          api: string,
          withoutInstruct: boolean,
          asCharacter: boolean,
          system: string,
          prefill: string,
        ) => Line[] | string
      >(),
    getFirstDisplayedMessageId: typed<() => number>(),
    updateMessageElement: typed<(message: object, options: { messageId: number }) => [Element]>(),
    updateViewMessageIds: typed<(first: number) => void>(),
    selectCharacterById: typed<(index: number) => Promise<void>>(),
    openCharacterChat: typed<(name: string) => Promise<void>>(),
    showMoreMessages: typed<(count: number) => Promise<void>>(),
    clearChat: typed<() => Promise<void>>(),
    printMessages: typed<() => Promise<void>>(),
    updateChatMetadata: typed<(metadata: object, replace: boolean) => void>(),
    ensureMessageMediaIsArray: typed<(message: object) => void>(),
  },
  '/scripts/group-chats.js': {
    is_group_generating: typed<boolean>(),
    openGroupById: typed<(id: string) => Promise<boolean>>(),
    openGroupChat: typed<(id: string, name: string) => Promise<void>>(),
    findGroupMemberId: typed<(nameOrNumber: string) => number | undefined>(),
    generateGroupWrapper: typed<(byAutoMode: boolean, type: string, options: object) => Promise<unknown>>(),
  },
  '/scripts/bookmarks.js': {
    branchChat: typed<(message: number) => Promise<string | null>>(),
    createNewBookmark: typed<(message: number, options: { forceName: string }) => Promise<string | null>>(),
  },
  '/scripts/extensions/regex/engine.js': {
    regex_placement: typed<{ USER_INPUT: number; AI_OUTPUT: number; WORLD_INFO: number }>(),
    SCRIPT_TYPES: typed<Record<'GLOBAL' | 'PRESET' | 'SCOPED', number>>(),
    getScriptsByType: typed<(type: number, options: { allowedOnly: boolean }) => RegexScript[]>(),
    runRegexScript: typed<(script: RegexScript, text: string) => string>(),
    getRegexedString: typed<(text: string, placement: number, options?: object) => string>(),
  },
  '/scripts/openai.js': {
    promptManager: typed<PromptManager | null>(),
    setOpenAIMessages: typed<(chat: object[]) => object[]>(),
    setOpenAIMessageExamples: typed<(examples: string[]) => object[]>(),
    prepareOpenAIMessages:
      typed<
        (
          parts: object,
          dryRun: boolean,
        ) => Promise<[{ role: 'system' | 'user' | 'assistant'; content: string }[] | null, unknown]>
      >(),
    sendOpenAIRequest:
      typed<(type: string, prompt: object[], signal: AbortSignal, options: object) => Promise<unknown>>(),
  },
  '/scripts/textgen-settings.js': {
    getTextGenGenerationData:
      typed<
        (
          prompt: string,
          tokens: number,
          impersonates: boolean,
          continues: boolean,
          guidance: null,
          type: string,
        ) => Promise<object>
      >(),
    generateTextGenWithStreaming:
      typed<(data: object, signal: AbortSignal) => Promise<() => AsyncIterable<{ text: string }>>>(),
  },
  '/scripts/request-compression.js': {
    compressRequest: typed<<Given extends RequestInit>(request: Given) => Promise<Given>>(),
  },
  '/scripts/itemized-prompts.js': {
    loadItemizedPrompts: typed<(chat: string | undefined) => Promise<void>>(),
  },
  '/scripts/authors-note.js': {
    setFloatingPrompt: typed<() => void>(),
  },
  '/scripts/chats.js': {
    isExternalMediaAllowed: typed<() => boolean>(),
  },
  '/scripts/popup.js': {
    POPUP_TYPE: typed<{ TEXT: number; CONFIRM: number; INPUT: number }>(),
    Popup: typed<new (content: Element, type: number, input: string, options: object) => Popup>(),
  },
  '/scripts/tokenizers.js': {
    getTokenCountAsync: typed<(text: string) => Promise<number>>(),
  },
  '/scripts/user.js': {
    getCurrentUserHandle: typed<() => string>(),
  },
  '/scripts/utils.js': {
    getStringHash: typed<(text: string) => number>(),
    copyText: typed<(text: string) => Promise<void>>(),
  },
  '/scripts/RossAscends-mods.js': {
    getMessageTimeStamp: typed<() => string>(),
    humanizedDateTime: typed<() => string>(),
  },
  '/scripts/i18n.js': {
    translate: typed<(otherwise: string, key: string) => string>(),
    getCurrentLocale: typed<() => string>(),
  },
  '/lib.js': {
    DOMPurify: typed<{
      addHook(name: string, hook: (node: Node, data: unknown, config: { MESSAGE_SANITIZE?: boolean }) => void): void;
      sanitize(html: string, config: object): string;
    }>(),
    gzipSync: typed<(bytes: Uint8Array) => Uint8Array<ArrayBuffer>>(),
    morphdom: typed<(live: Node, next: Element, options: { childrenOnly: true }) => void>(),
    hljs: typed<{
      getLanguage(name: string): object | undefined;
      highlight(source: string, options: { language: string }): { value: string };
      highlightAuto(source: string): { language?: string };
    }>(),
  },
  '/scripts/world-info.js': {
    selected_world_info: typed<string[]>(),
    world_info_include_names: typed<boolean>(),
    worldInfoCache: typed<Map<string, unknown>>(),
    world_info: typed<{ charLore?: { name: string; extraBooks?: string[] }[] }>(),
    loadWorldInfo: typed<(name: string) => Promise<{ entries?: Record<string, unknown> } | null | undefined>>(),
  },
};

type Used = typeof USED;
type Exports = { [Path in keyof Used]: (exports: Used[Path]) => void }[keyof Used] extends (all: infer All) => void
  ? Readonly<All>
  : never;

/** The exports, as they are now. Reading one that is missing throws an error that names it. */
export const host = {} as Exports;

const found = new Set<string>();

export function hostHas(name: keyof Exports): boolean {
  return found.has(name);
}

/** Fills `host`, and gives what is missing, each as `copyText (/scripts/utils.js)`. */
export async function loadHostModules(): Promise<string[]> {
  const missing = await Promise.all(Object.entries(USED).map(([path, used]) => load(path, Object.keys(used))));
  return missing.flat();
}

async function load(path: string, names: string[]): Promise<string[]> {
  const module = (await import(path).catch(() => ({}))) as Record<string, unknown>;
  const missing: string[] = [];
  for (const name of names) {
    const described = `${name} (${path})`;
    if (name in module) found.add(name);
    else missing.push(described);
    Object.defineProperty(host, name, {
      get() {
        if (name in module) return module[name];
        throw new Failure(phrase`This version of SillyTavern lacks ${described}`);
      },
    });
  }
  return missing;
}
