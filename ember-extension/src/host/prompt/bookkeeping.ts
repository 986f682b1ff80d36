// Puts together what the second model is asked about a reply, from the runtime's parts and the host's.

import type { BookkeeperRequest, SpokenText } from '../../generated/protocol';
import { report, type TaskHandlers } from '../../runtime';
import { context, type Message } from '../api/context';
import { translated } from '../api/widgets';
import { messageWithKey } from '../chat/mirror';
import { makeSidePrompt } from './gate';
import { asPrompted } from './regex-scripts';
import { askBookkeeper } from './second-model';
import { scanLorebooks } from './side-prompt';
import { bytesOf } from './side-requests';

/** How lore prints all the variables. */
const SHOWS_VALUES = /_message_variable::stat_data\}\}|<status_current_variable/i;
/** More than any lorebook scans by default. */
const SCANNED_MESSAGES = 100;
const LEAVING_MS = 3_000;

const running = new Map<number, AbortController>();

export const bookkeepingTasks: TaskHandlers<'askBookkeeper' | 'stopBookkeeper'> = {
  async askBookkeeper({ number, request }) {
    const controller = new AbortController();
    running.set(number, controller);
    try {
      const prompt = await buildPrompt(request);
      controller.signal.throwIfAborted();
      report({ kind: 'bookkeeperAsked', number, bytes: bytesOf(prompt) });
      return await askBookkeeper(prompt, request.tokens, controller.signal);
    } catch (error) {
      // A page that is being left loses its requests. That is no failure, and the next page asks again.
      if (error instanceof TypeError) await new Promise((resolve) => setTimeout(resolve, LEAVING_MS));
      throw error;
    } finally {
      running.delete(number);
    }
  },
  stopBookkeeper: ({ number }) => running.get(number)?.abort(),
};

async function buildPrompt(request: BookkeeperRequest): Promise<SpokenText[]> {
  const messages = request.messages.flatMap((key) => messageWithKey(key) ?? []);
  const { added } = request;
  const read = added === null ? messages : messages.slice(-1).map((reply) => ({ ...reply, mes: `…${added}` }));
  const said = read.map((each, at) => `${each.name}: ${asPrompted(each, read.length - at - 1)}`);
  const lore: SpokenText = { role: 'system', content: '' };
  const passage: SpokenText = { role: 'user', content: said.join('\n\n') };
  let showsValues = false;
  // The gate fills in the lore's variables, and takes the tags and the commands out of the passage.
  await makeSidePrompt(async () => {
    if (request.hasLore) lore.content = await readLore(messages.at(-1));
    showsValues = SHOWS_VALUES.test(lore.content);
    return [lore, passage];
  }, 'bookkeeper');
  const joined = (...parts: unknown[]): string => parts.filter(Boolean).join('\n\n');
  return [
    { role: 'system', content: joined(translated(request.role), lore.content, request.rules) },
    {
      role: 'user',
      content: joined(
        !showsValues && `<variables>\n${request.values}\n</variables>`,
        `<past_observe>\n${passage.content.trim()}\n</past_observe>`,
        translated(request.task),
      ),
    },
  ];
}

/** The persona, the card's description, and all the lore that the story up to this reply triggers. */
async function readLore(reply: Message | undefined): Promise<string> {
  const { chat, getCharacterCardFields } = context();
  const card = getCharacterCardFields();
  const story = chat.slice(0, chat.indexOf(reply as Message) + 1).filter((each) => !each.is_system);
  const recent = story.slice(-SCANNED_MESSAGES);
  const lines = recent.map((each, at) => ({ ...each, mes: asPrompted(each, recent.length - at - 1) }));
  const lore = await scanLorebooks(lines, [], card);
  const atDepth = lore.worldInfoDepth.toSorted((one, other) => other.depth - one.depth);
  return [
    card.persona,
    lore.worldInfoBefore,
    card.description,
    lore.worldInfoAfter,
    ...lore.worldInfoExamples.map(({ content }) => content),
    ...lore.anBefore,
    ...lore.anAfter,
    ...Object.values(lore.outletEntries).flat(),
    ...atDepth.flatMap(({ entries }) => entries),
  ]
    .filter(Boolean)
    .join('\n\n');
}
