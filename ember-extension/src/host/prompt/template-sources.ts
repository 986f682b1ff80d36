// Reads all that may hold templates: the lorebooks of a scan, the cards' fields and the preset.

import type {
  EntryAddress,
  EntryData,
  Holder,
  SourceData,
  SourceKind,
  TemplateSources,
} from '../../generated/protocol';
import { context, currentAvatar, type Character } from '../api/context';
import { host } from '../api/modules';
import { characterOf, presentCharacters, primaryBookOf } from '../data/characters';
import { t } from '../api/widgets';
import { templatesRunElsewhere } from '../neighbours/prompt-templates';
import { templateWriters } from './regex-scripts';

/** The host's own copy, which it makes for each scan. */
export interface LoreEntry {
  world: string;
  uid: unknown;
  content: string;
  comment?: unknown;
  disable?: unknown;
  position?: unknown;
  depth?: unknown;
  role?: unknown;
  order?: unknown;
  [other: string]: unknown;
}

export type LoreLists = Record<'characterLore' | 'chatLore' | 'globalLore' | 'personaLore', LoreEntry[]>;

/** What the host is about to read at one checkpoint. */
export interface Reading {
  /** A quick look, so that a chat without templates pays for no more. */
  mayHaveTemplates: boolean;
  /** The entries of the scan. */
  lore: LoreEntry[];
  read(known: number[]): Promise<TemplateSources>;
  /** Of a field or a preset's prompt. */
  textAt(address: EntryAddress): string | undefined;
}

type Source = Omit<SourceData, 'version' | 'entries'> & { entries: EntryData[] };

const TITLE_TAG = /\[(GENERATE|RENDER):|\[InitialVariables\]|@INJECT/i;
const PLAIN: Omit<EntryData, 'uid' | 'title' | 'content'> = {
  enabled: true,
  constant: true,
  position: 0,
  depth: 0,
  role: 0,
  order: 0,
};

/** The entries of each source of this chat as they were last read, in JSON. */
const versions = new Map<string, { json: string; version: number }>();
let lastVersion = 0;

export const addressOf = ({ world, uid }: LoreEntry): EntryAddress => ({ book: world, uid: Number(uid) >>> 0 });

/** Without its macro engine, the host has no place where a text can be swapped as it is read. */
export const canSwapTexts = (): boolean => Boolean(context().powerUserSettings.experimental_macro_engine);

export function forgetSources(): void {
  versions.clear();
}

/** The fields of the cards, which the host reads before any lorebook. */
export function cardReading(): Reading {
  const fields = describedCharacters().map(fieldsOf).filter(hasTags);
  return readingOf(fields, [], false, async () => {
    const entries = await primaryLoreOf(describedCharacters());
    applyRegexScripts(entries);
    return lorebooksIn(entries, 'storyLore');
  });
}

/** For a chat that opens. In a group nobody speaks yet, so the host has read no member's lorebook. */
export async function openingReading(lists: LoreLists): Promise<Reading> {
  const members = presentCharacters();
  const characterLore = context().groupId ? await primaryLoreOf(members) : lists.characterLore;
  return loreReading({ ...lists, characterLore }, 'normal', members);
}

export function loreReading(lists: LoreLists, generation: string, characters = describedCharacters()): Reading {
  const [story, users] = [
    [...lists.characterLore, ...lists.chatLore],
    [...lists.globalLore, ...lists.personaLore],
  ];
  const lore = [...story, ...users];
  applyRegexScripts(lore);
  const others = [presetSource(generation), ...characters.flatMap((each) => [fieldsOf(each), greetingsOf(each)])];
  const mayBeTemplate = ({ content, comment }: LoreEntry): boolean =>
    /^@@|<%/.test(content) || TITLE_TAG.test(String(comment));
  return readingOf(others.filter(hasTags), lore, lore.some(mayBeTemplate), () => [
    ...lorebooksIn(story, 'storyLore'),
    ...lorebooksIn(users, 'userLore'),
  ]);
}

function readingOf(
  others: Source[],
  lore: LoreEntry[],
  isInLore: boolean,
  lorebooks: () => Source[] | Promise<Source[]>,
): Reading {
  return {
    mayHaveTemplates: isInLore || others.length > 0,
    lore,
    textAt: ({ book, uid }) =>
      others.find(({ key }) => key === book)?.entries.find((entry) => entry.uid === uid)?.content,
    async read(known) {
      const sources = [...others, ...(await lorebooks())].map((source) => withVersion(source, known));
      const { chat } = context();
      return {
        sources,
        runElsewhere: templatesRunElsewhere(),
        canSwapFields: canSwapTexts(),
        chatLength: chat.length,
        endsWithReply: chat.length > 0 && !chat.at(-1)?.is_user,
      };
    },
  };
}

function withVersion(source: Source, known: number[]): SourceData {
  const json = JSON.stringify(source.entries);
  let held = versions.get(source.key);
  if (held?.json !== json) versions.set(source.key, (held = { json, version: ++lastVersion }));
  return { ...source, version: held.version, entries: known.includes(held.version) ? null : source.entries };
}

const hasTags = ({ entries }: Source): boolean => entries.some(({ content }) => content.includes('<%'));
const asText = (value: unknown): string => (typeof value === 'string' ? value : '');

function lorebooksIn(entries: LoreEntry[], kind: SourceKind): Source[] {
  const books = new Map<string, Source>();
  for (const entry of entries) {
    const { book: name, uid } = addressOf(entry);
    if (!books.has(name)) {
      const owner = ownerOf(name);
      const holder: Holder = owner ? { kind: 'card', avatar: owner.avatar } : { kind: 'lorebook', name };
      books.set(name, { key: name, name, kind: owner ? 'storyLore' : kind, holder, entries: [] });
    }
    books.get(name)?.entries.push({
      uid,
      title: asText(entry.comment),
      content: asText(entry.content),
      enabled: !entry.disable,
      constant: Boolean(entry['constant']),
      position: Number(entry.position) >>> 0,
      depth: Number(entry.depth ?? 4) >>> 0,
      role: Number(entry.role) >>> 0,
      order: Number(entry.order) || 0,
    });
  }
  return [...books.values()];
}

async function primaryLoreOf(characters: Character[]): Promise<LoreEntry[]> {
  const stored = async (world: string): Promise<LoreEntry[]> =>
    Object.values((await host.loadWorldInfo(world))?.entries ?? {}).map((each) => ({ ...(each as LoreEntry), world }));
  const books = new Set(characters.flatMap((each) => primaryBookOf(each) ?? []));
  return (await Promise.all([...books].map(stored))).flat();
}

/** The card that came with the lorebook. Of two that share one, the one who speaks. */
function ownerOf(book: string): Character | undefined {
  return [characterOf(currentAvatar()) ?? [], presentCharacters()].flat().find((each) => primaryBookOf(each) === book);
}

function applyRegexScripts(entries: LoreEntry[]): void {
  const writers = templateWriters();
  for (const entry of writers.length > 0 ? entries : []) {
    const isCards = ownerOf(entry.world) !== undefined;
    for (const { write, isScoped } of writers) if (isCards || !isScoped) entry.content = write(asText(entry.content));
  }
}

/** The speaker, or all the members of a group that joins their cards. */
function describedCharacters(): Character[] {
  const { groups, groupId } = context();
  const joinsCards = groups.find(({ id }) => id === groupId)?.generation_mode;
  return joinsCards ? presentCharacters() : [characterOf(currentAvatar()) ?? []].flat();
}

function sourceOf(key: string, name: string, kind: SourceKind, holder: Holder, texts: [string, unknown][]): Source {
  const entries = texts.map(([title, text], uid) => ({ ...PLAIN, uid, order: uid, title, content: asText(text) }));
  return { key, name, kind, holder, entries: entries.filter(({ content }) => content !== '') };
}

function fieldsOf(character: Character): Source {
  const { avatar, name, data } = character;
  const note = data?.extensions?.['depth_prompt'] as { prompt?: unknown } | undefined;
  return sourceOf(`/card/${avatar}`, name, 'cardFields', { kind: 'card', avatar }, [
    [t`Main prompt`, data?.system_prompt],
    [t`Description`, character.description],
    [t`Personality`, character.personality],
    [t`Scenario`, character.scenario],
    [t`Examples of dialogue`, character.mes_example],
    [t`Character's note`, note?.prompt],
    [t`Post-history instructions`, data?.post_history_instructions],
  ]);
}

function greetingsOf({ avatar, name, data }: Character): Source {
  const greetings = [data?.first_mes, data?.alternate_greetings].flat();
  const texts = greetings.map((text, index): [string, unknown] => [t`Greeting ${index + 1}`, text]);
  return sourceOf(`/greetings/${avatar}`, name, 'greetings', { kind: 'card', avatar }, texts);
}

function presetSource(generation: string): Source {
  const { mainApi, chatCompletionSettings, powerUserSettings } = context();
  const source = (name: string, texts: [string, unknown][]): Source =>
    sourceOf(`/preset/${name}`, name, 'preset', { kind: 'preset', name }, texts);
  if (mainApi !== 'openai') {
    const { enabled, name, content, post_history: after } = powerUserSettings.sysprompt;
    const texts: [string, unknown][] = [
      [t`Main prompt`, content],
      [t`Post-history instructions`, after],
    ];
    return source(String(name), enabled ? texts : []);
  }
  const manager = host.promptManager;
  const prompts = (manager?.getPromptOrderForCharacter(manager.activeCharacter) ?? []).map(
    ({ identifier, enabled }): [string, unknown] => {
      const prompt = manager?.getPromptById(identifier);
      const isSent = prompt && enabled && manager?.shouldTrigger(prompt, generation);
      return [asText(prompt?.name), isSent ? prompt.content : ''];
    },
  );
  return source(String(chatCompletionSettings.preset_settings_openai), prompts);
}
