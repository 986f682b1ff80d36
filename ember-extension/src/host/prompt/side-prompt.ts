// Puts together the prompt of a side request from the host's own parts, without starting a generation.

import type { HostPart, InjectedPrompt, SidePrompt, SpeakerRole, SpokenText } from '../../generated/protocol';
import { Failure, phrase } from '../../phrase';
import { context, type CardFields, type Lore, type Message } from '../api/context';
import { host } from '../api/modules';
import { roleOf } from '../chat/messages';
import { IN_CHAT, NOWHERE, ROLES } from './prompts';
import { asPrompted } from './regex-scripts';

type Line = Pick<Message, 'name' | 'mes' | 'is_user' | 'extra'>;
type Texts = Record<Exclude<HostPart, 'chat_history' | 'user_input'>, string>;
type Insertion = Pick<InjectedPrompt, 'text' | 'depth' | 'role'>;

/** The host's keys for what a scan of the lorebooks leaves in the prompt. Each generation replaces them. */
const LORE_AT_DEPTH = 'customDepthWI';
const LORE_OUTLET = 'customWIOutlet_';

/** Messages that are about to be deleted. */
export const leftOut = new Set<Message>();

/** A list of messages for chat completion, and else text. The host can build only one at a time. */
export async function buildSidePrompt(given: SidePrompt): Promise<SpokenText[] | string> {
  const wanted = { ...given, input: asPrompted({ mes: given.input, is_user: true }, 0) };
  const card = context().getCharacterCardFields();
  const story = storyLines(wanted);
  const input = wanted.input === '' ? [] : [line('user', wanted.input)];
  const lore = await scanLorebooks([...story, ...input], wanted.injections, card);
  placeLore(lore, wanted);
  const examples = (before: boolean): string[] =>
    lore.worldInfoExamples.filter(({ position }) => (position === 0) === before).map(({ content }) => content);
  const texts: Texts = {
    world_info_before: lore.worldInfoBefore,
    world_info_after: lore.worldInfoAfter,
    persona_description: card.persona,
    char_description: card.description,
    char_personality: card.personality,
    scenario: card.scenario,
    dialogue_examples: [...examples(true), card.mesExamples, ...examples(false)].filter(Boolean).join('\n'),
    ...wanted.overrides,
  };
  return wanted.preset && context().mainApi === 'openai'
    ? withPreset(inserted([...story, ...input], wanted.injections), texts, card)
    : inOrder(wanted, story, texts, card);
}

function storyLines({ history, historyLength }: SidePrompt): Line[] {
  const shown = context().chat.filter((message) => !message.is_system && !leftOut.has(message));
  const all = history?.map(({ role, content }) => line(role, content)) ?? shown;
  const kept = all.slice(Math.max(all.length - (historyLength ?? Infinity), 0));
  return kept.map((message, index) => ({ ...message, mes: asPrompted(message, kept.length - index - 1) }));
}

export function scanLorebooks(lines: Line[], injections: InjectedPrompt[], card: CardFields): Promise<Lore> {
  const newestFirst = lines.map(({ name, mes }) => (host.world_info_include_names ? `${name}: ${mes}` : mes)).reverse();
  const scanned = injections.filter(({ scan }) => scan).map(({ text }) => text);
  newestFirst[0] = [newestFirst[0] ?? '', ...scanned].join('\n');
  host.setFloatingPrompt();
  // As a dry run, which starts no entry's timer.
  return context().getWorldInfoPrompt(newestFirst, host.getMaxPromptTokens(), true, {
    personaDescription: card.persona,
    characterDescription: card.description,
    characterPersonality: card.personality,
    characterDepthPrompt: card.charDepthPrompt,
    scenario: card.scenario,
    creatorNotes: card.creatorNotes,
    trigger: 'normal',
  });
}

function placeLore(lore: Lore, wanted: SidePrompt): void {
  const { extensionPrompts, setExtensionPrompt } = context();
  for (const key of Object.keys(extensionPrompts))
    if (key.startsWith(LORE_AT_DEPTH) || key.startsWith(LORE_OUTLET)) delete extensionPrompts[key];
  for (const { depth, role, entries } of wanted.depthEntries ? lore.worldInfoDepth : [])
    setExtensionPrompt(`${LORE_AT_DEPTH}_${depth}_${role}`, entries.join('\n'), IN_CHAT, depth, false, role);
  for (const [name, entries] of Object.entries(lore.outletEntries))
    setExtensionPrompt(LORE_OUTLET + name, entries.join('\n'), NOWHERE, 0, false, 0);
}

async function withPreset(lines: Line[], texts: Texts, card: CardFields): Promise<SpokenText[]> {
  const { name2, extensionPrompts } = context();
  const [prompt] = await host.prepareOpenAIMessages(
    {
      name2,
      charDescription: texts.char_description,
      charPersonality: texts.char_personality,
      scenario: texts.scenario,
      worldInfoBefore: texts.world_info_before,
      worldInfoAfter: texts.world_info_after,
      extensionPrompts,
      bias: '',
      type: 'normal',
      quietPrompt: '',
      cyclePrompt: '',
      systemPromptOverride: card.system,
      jailbreakPromptOverride: card.jailbreak,
      messages: host.setOpenAIMessages(lines),
      messageExamples: host.setOpenAIMessageExamples(host.parseMesExamples(texts.dialogue_examples, false)),
    },
    false,
  );
  if (!prompt?.length) throw new Failure(phrase`the preset leaves no room for a prompt`);
  return prompt;
}

async function inOrder(
  wanted: SidePrompt,
  story: Line[],
  texts: Texts,
  card: CardFields,
): Promise<SpokenText[] | string> {
  const { mainApi, powerUserSettings, extensionPrompts } = context();
  const order = wanted.order.includes('user_input') ? wanted.order : [...wanted.order, 'user_input' as const];
  const parts = order.map((part): SpokenText | 'chat_history' => {
    if (typeof part === 'object' || part === 'chat_history') return part;
    return part === 'user_input' ? { role: 'user', content: wanted.input } : { role: 'system', content: texts[part] };
  });
  const fixed = parts.map((part) => (typeof part === 'object' ? part.content : '')).join('\n');
  const between = Object.values(wanted.depthEntries ? extensionPrompts : {})
    .filter(({ position, value }) => position === IN_CHAT && value)
    .map(({ value, depth, role }): Insertion => ({ text: value, depth, role: ROLES[role] ?? 'system' }));
  const insertions = [...between, ...wanted.injections];
  const hasHistory = order.includes('chat_history');
  const room = async (): Promise<number> =>
    host.getMaxPromptTokens() -
    (await host.getTokenCountAsync([fixed, ...insertions.map(({ text }) => text)].join('\n')));
  const history = hasHistory ? inserted(await lastThatFit(story, await room()), insertions).map(spoken) : [];
  const messages = parts.flatMap((part) => (part === 'chat_history' ? history : part));
  const all = hasHistory ? messages : inserted(messages.map(toLine), wanted.injections).map(spoken);
  const { enabled, content } = powerUserSettings.sysprompt;
  const system = wanted.preset && enabled ? card.system || content : '';
  const said = all.filter(({ content }) => content.trim() !== '');
  return host.createRawPrompt(said, mainApi, false, true, system, '');
}

async function lastThatFit(lines: Line[], tokens: number): Promise<Line[]> {
  let start = lines.length;
  for (const { name, mes } of lines.toReversed()) {
    tokens -= await host.getTokenCountAsync(`${name}: ${mes}`);
    if (tokens < 0) break;
    start -= 1;
  }
  return lines.slice(start);
}

function inserted(lines: Line[], insertions: Insertion[]): Line[] {
  const before = (index: number): Line[] =>
    insertions
      .filter(({ depth }) => depth !== null && Math.max(lines.length - depth, 0) === index)
      .map(({ role, text }) => line(role, text));
  return [...lines.flatMap((each, index) => [...before(index), each]), ...before(lines.length)];
}

function line(role: SpeakerRole, mes: string): Line {
  const { name1, name2 } = context();
  const extra = role === 'system' ? { type: 'narrator' } : {};
  return { name: { user: name1, assistant: name2, system: '' }[role], mes, is_user: role === 'user', extra };
}

function toLine({ role, content }: SpokenText): Line {
  return line(role, content);
}

function spoken(line: Line): SpokenText {
  return { role: roleOf(line), content: line.mes };
}
