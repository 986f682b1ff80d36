// Where Tavern Helper and MVU keep variables.

import type { SwipeAddress, ValueKind } from '../generated/protocol';
import { characterVariables } from './character-variables';
import { context, type Message } from './context';
import { swipeOf } from './messages';
import type { Table } from './tables';

const tags = new WeakMap<Message, number[]>();
let lastTag = 0;

/** A number for each swipe, which stays with it when its message moves. */
export function swipeTags(message: Message): number[] {
  if (!tags.has(message)) tags.set(message, []);
  return tags.get(message) as number[];
}

export function tagOf(message: Message): number {
  return (swipeTags(message)[swipeOf(message)] ??= ++lastTag);
}

export function swipeAddress(message: Message, number = swipeOf(message)): SwipeAddress {
  return {
    number,
    sentAt: String(number === swipeOf(message) ? message.send_date : message.swipe_info?.[number]?.send_date),
  };
}

/** A list or an object, by swipe. */
export function swipeTables(message: Message): Table {
  return Object(message.variables) as Table;
}

export function scopeTable(of: ValueKind): unknown {
  const { chatMetadata, extensionSettings } = context();
  if (of === 'chat') return chatMetadata.variables;
  return of === 'global' ? extensionSettings['variables']?.['global'] : characterVariables();
}
