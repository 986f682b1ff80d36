// Checks the envelope of a message from an app's frame, which can send anything.

import type { FromApp } from './envelope';

/** Rebuilds the envelope, so that the page gets the expected types and nothing besides. */
export function wellFormed(data: unknown, maxMessage: number): FromApp | undefined {
  const { kind, id, gesture, text, body } = Object(data) as Record<string, unknown>;
  if (kind === 'cancel' && typeof id === 'number') return { kind, id };
  if (typeof gesture !== 'number' || typeof text !== 'string') return undefined;
  // One unit too many is kept, so that the host can tell the author what was wrong.
  const content = { gesture: gesture >>> 0, text: text.slice(0, maxMessage + 1) };
  if (kind === 'notice') return { kind, ...content };
  if (kind !== 'call' || typeof id !== 'number') return undefined;
  return { kind, id, body: body instanceof Blob ? body : undefined, ...content };
}
