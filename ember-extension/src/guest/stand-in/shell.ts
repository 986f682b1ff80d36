// A layout of the script's own, into which it has moved the chat. It is never shown, since it would
// cover the real chat. What it has between the chat and the message box still makes a bar.

import type { Skeleton } from './skeleton';

export interface Shell {
  root: Element;
  /** From the root down to the element that holds the bar. */
  wrappers: Element[];
  bar: Element[];
}

export function findShell({ chat, form, tops }: Skeleton): Shell | undefined {
  const root = [...document.body.children].find((top) => top.contains(chat));
  if (!root || tops.includes(root as HTMLElement)) return undefined;
  const wrappers: Element[] = [];
  let holder: Element | undefined = root;
  for (; holder?.contains(form); holder = [...holder.children].find((child) => child.contains(chat)))
    wrappers.push(holder);
  const children = [...(wrappers.at(-1)?.children ?? [])];
  const [from, to] = [chat, form].map((part) => children.findIndex((child) => child.contains(part))) as [
    number,
    number,
  ];
  return { root, wrappers, bar: children.slice(from + 1, Math.max(to, 0)) };
}
