// What an app is told about SillyTavern's settings and extensions, which it can neither see nor change.

import { parseRegexFromString } from './regexes';
import { noteMissing } from './unavailable';

/** The oldest release that Ember runs in. */
const TAVERN_VERSION = '1.19.0';
const HELPER_ID = 'JS-Slash-Runner';
/** Cards look for these before they start, and Ember does their work. */
const STOOD_IN_FOR = /(^|\/)(JS-Slash-Runner|ST-Prompt-Template)$/i;

const PROMPT_ORDER = `world_info_before persona_description char_description char_personality scenario world_info_after
  dialogue_examples chat_history user_input`.split(/\s+/);
const SYSTEM_PROMPTS = ['main', 'nsfw', 'jailbreak', 'enhanceDefinitions'];
const PLACEHOLDERS = PROMPT_ORDER.slice(0, -1).map((name) =>
  name.replace(/_(.)/g, (_, it: string) => it.toUpperCase()),
);

const nothing = (): void => undefined;
const nothingLater = (): Promise<void> => Promise.resolve();

const installation = (id: string): Promise<object | null> =>
  Promise.resolve(
    STOOD_IN_FOR.test(id)
      ? { current_branch_name: 'main', current_commit_hash: '', is_up_to_date: true, remote_url: '' }
      : null,
  );

export const environment = {
  getTavernVersion: () => TAVERN_VERSION,
  isAdmin: () => false,
  getTavernHelperExtensionId: () => HELPER_ID,
  isInstalledExtension: (id: string) => STOOD_IN_FOR.test(id),
  getExtensionType: (id: string) => (STOOD_IN_FOR.test(id) ? 'local' : null),
  getExtensionInstallationInfo: installation,
  getExtensionStatus: installation,

  getGlobalWorldbookNames: () => [],
  setLorebookSettings: nothing,
  getLorebookSettings: () => ({
    selected_global_lorebooks: [],
    scan_depth: 2,
    context_percentage: 25,
    budget_cap: 0,
    min_activations: 0,
    max_depth: 0,
    max_recursion_steps: 0,
    insertion_strategy: 'character_first',
    include_names: true,
    recursive: true,
    case_sensitive: false,
    match_whole_words: true,
    use_group_scoring: false,
    overflow_alert: false,
  }),

  getProxyPresetNames: () => [],
  placeholder_prompt_default_order: PROMPT_ORDER,
  builtin_prompt_default_order: PROMPT_ORDER,
  isPresetSystemPrompt: ({ id }: { id: string }) => SYSTEM_PROMPTS.includes(id),
  isPresetPlaceholderPrompt: ({ id }: { id: string }) => PLACEHOLDERS.includes(id),
  isPresetNormalPrompt: ({ id }: { id: string }) => !SYSTEM_PROMPTS.includes(id) && !PLACEHOLDERS.includes(id),

  unregisterMacroLike: nothing,
  builtin: noteMissing('builtin', {
    uuidv4,
    parseRegexFromString,
    copyText: (text: string) => void navigator.clipboard.writeText(text),
    saveSettings: nothingLater,
    reloadEditor: nothing,
    reloadEditorDebounced: nothing,
    renderPromptManager: nothing,
    renderPromptManagerDebounced: nothing,
  }),
};

/** The members of `SillyTavern` with which scripts tidy up after themselves. */
export const idleMembers = {
  activateSendButtons: nothing,
  deactivateSendButtons: nothing,
  saveSettingsDebounced: nothing,
  saveMetadataDebounced: nothing,
};

/** `crypto.randomUUID` is missing where SillyTavern is reached over plain HTTP. */
function uuidv4(): string {
  const digit = (place: string): string => {
    const [random = 0] = crypto.getRandomValues(new Uint8Array(1));
    return (place === 'x' ? random % 16 : 8 + (random % 4)).toString(16);
  };
  return 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, digit);
}
