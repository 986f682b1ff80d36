// A template runs before the host's scan of the lorebooks and again after it, and must roll the
// same numbers both times. This loads before Lodash, which keeps the `Math.random` that it finds.

let state = 0;

Math.random = () => {
  state = (state + 0x9e3779b9) | 0;
  let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
};

export function seedRandom(seed: number, name: string): void {
  state = seed;
  for (const character of name) state = (Math.imul(state, 0x01000193) ^ (character.codePointAt(0) ?? 0)) | 0;
}
