// Keeps a small change to a large table within the size of one call.

import { isTable, type Table } from './tables';

/** The two JSON texts without the members that they share, and with what still surrounds the change only once. */
export function difference(one: string, other: string): { before: string; after: string; around: [string, string] } {
  const [first, second] = [JSON.parse(one) as Table, JSON.parse(other) as Table];
  dropCommonMembers(first, second);
  const [before, after] = [JSON.stringify(first), JSON.stringify(second)];
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  // Cut at commas, and so never inside a character.
  const head = before.slice(0, before.slice(0, start).lastIndexOf(',') + 1);
  const tail = /,.*/s.exec(before.slice(before.length - end))?.[0] ?? '';
  const middle = (text: string): string => text.slice(head.length, text.length - tail.length);
  return { before: middle(before), after: middle(after), around: [head, tail] };
}

function dropCommonMembers(first: Table, second: Table): void {
  for (const [key, value] of Object.entries(first)) {
    if (!Object.hasOwn(second, key)) continue;
    const other = second[key];
    if (JSON.stringify(value) === JSON.stringify(other)) {
      Reflect.deleteProperty(first, key);
      Reflect.deleteProperty(second, key);
    } else if (isTable(value) && isTable(other)) dropCommonMembers(value, other);
  }
}
