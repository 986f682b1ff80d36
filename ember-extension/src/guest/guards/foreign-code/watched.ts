// The values that the app has put into handlers and scripts, which its code reports as it builds them.

import { withoutFramesAndLinks } from '../markup';
import { decoded } from './attributes';

/** Past this many characters the oldest are forgotten. Markup is parsed soon after it is built. */
const MAX_KEPT = 8_000_000;

const values = new Set<string>();
let size = 0;

export function installWatch(): void {
  Object.defineProperty(window, '__emberWatch', {
    value(key: string, value: unknown): unknown {
      const written = withoutFramesAndLinks(String(value));
      // A handler is judged without its character references, and a script with them.
      for (const form of new Set([written, decoded(written)])) watch(key, form);
      return value;
    },
  });
}

export function wasWatched(key: string, value: string): boolean {
  return values.has(key + value);
}

export function watch(key: string, value: string): void {
  const entry = key + value;
  if (!values.delete(entry)) size += entry.length;
  values.add(entry);
  if (size <= MAX_KEPT) return;
  for (const oldest of values) {
    if (size <= MAX_KEPT / 2 || oldest === entry) return;
    values.delete(oldest);
    size -= oldest.length;
  }
}
