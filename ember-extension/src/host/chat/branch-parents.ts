// Tells a branch that the user has just made from a chat file that only claims to be one.

import type { ChatAddress } from '../../generated/protocol';
import { context, type Message } from '../api/context';

/** The chat that was open last, and the branches that its messages named when it was opened. */
let last: { address: ChatAddress; messages: Message[]; known: Set<unknown> } | undefined;
/** The parent of each branch that has been made in this page and not been opened yet. */
const parents = new Map<string, ChatAddress>();

export function noteBranchPoints(): void {
  if (last) last.messages = [...context().chat];
}

/** Takes up the chat that is open now, and gives the one that it was made from. */
export function takeParent(address: ChatAddress): ChatAddress | null {
  if (last) {
    const { address: parent, messages, known } = last;
    for (const name of branchesOf(messages))
      if (!known.has(name)) parents.set(JSON.stringify({ ...parent, name }), parent);
  }
  const messages = [...context().chat];
  last = { address, messages, known: new Set(branchesOf(messages)) };
  const key = JSON.stringify(address);
  const parent = parents.get(key) ?? null;
  parents.delete(key);
  return parent;
}

export function branchesOf(messages: Message[]): unknown[] {
  return messages.flatMap(({ extra }) => [extra?.['branches'], extra?.['bookmark_link']].flat().filter(Boolean));
}
