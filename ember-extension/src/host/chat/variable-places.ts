// Where Tavern Helper and MVU keep variables.

import type { SwipeAddress, ValueKind } from '../../generated/protocol';
import { characterVariables, globalVariables } from '../data/shared-variables';
import { context, type Message } from '../api/context';
import { swipeOf } from './messages';
import { asTable, type Table } from '../data/tables';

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

/** Empty if the swipe has none. */
export function swipeTable(message: Message, swipe = swipeOf(message)): Table {
  return asTable(swipeTables(message)[swipe]);
}

/** `table` is to be a new object, because in memory two messages can share one. */
export function setSwipeTable(message: Message, swipe: number, table: Table): void {
  if (typeof message.variables !== 'object' || !message.variables) message.variables = [];
  const tables = swipeTables(message);
  for (let earlier = 0; earlier < swipe; earlier++) tables[earlier] ??= {};
  tables[swipe] = table;
}

export function scopeTable(of: ValueKind): unknown {
  if (of === 'chat') return context().chatMetadata.variables;
  return of === 'global' ? globalVariables() : characterVariables();
}
