// What templates read of the chat's messages.

import type { SpeakerRole } from '../generated/protocol';
import { tableKey } from '../template-frame/envelope';
import { current } from './current';

export interface MessageFilter {
  id?: number;
  swipe_id?: number;
  role?: SpeakerRole | 'any';
}

type Role = MessageFilter['role'];
type Pattern = string | RegExp;

export const chatFunctions = {
  getChatMessage: (at: number, role?: Role): string => textOf(positions(role).at(at)),
  getChatMessages(first?: number, second?: number | Role, third?: Role): string[] {
    const all = positions(typeof second === 'string' ? second : third);
    if (typeof second === 'number') return all.slice(first, second).map(textOf);
    return (first !== undefined && first >= 0 ? all.slice(0, first) : all.slice(first)).map(textOf);
  },
  matchChatMessages(
    patterns: Pattern | Pattern[],
    { start = -2, end, role, and }: { start?: number; end?: number | null; role?: Role; and?: boolean } = {},
  ): boolean {
    const texts = positions(role)
      .slice(start, end ?? undefined)
      .map(textOf);
    return texts.some((text) => [patterns].flat()[and ? 'every' : 'some']((each) => text.search(each) >= 0));
  },
};

/** The position of the message that `withMsg` names. */
export function positionOf({ id, role }: MessageFilter): number | undefined {
  return id === undefined ? positions(role).at(-1) : positions('any').at(id);
}

export function earlierTable(index: number, swipe: number | null): unknown {
  const table = current.story.tables[tableKey(index, swipe)];
  if (table === undefined) current.wants.tables.push([index, swipe]);
  return table;
}

function positions(role: Role): number[] {
  return current.story.roles.flatMap((each, index) => (!role || role === 'any' || role === each ? index : []));
}

function textOf(index: number | undefined): string {
  if (index === undefined) return '';
  const { roles, texts } = current.story;
  const back = roles.length - index;
  if (back > texts.length) current.wants.messages = Math.max(current.wants.messages, back);
  return texts.at(-back) ?? '';
}
