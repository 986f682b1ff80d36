// Small files for the mock web to serve.

import fs from 'node:fs';
import path from 'node:path';

import { hostFolder } from '../../scripts/lib/sillytavern.mjs';

/** A picture that a test can recognise by its width. */
export const picture = (width) => ({
  type: 'image/svg+xml',
  body: `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="10"><rect width="100%" height="100%" fill="teal"/></svg>`,
});

/** Silence, as 8-bit mono WAV. */
export function sound(seconds) {
  const samples = 8000 * seconds;
  const body = Buffer.alloc(44 + samples, 128);
  body.write('RIFF....WAVEfmt ', 0);
  body.write('data', 36);
  for (const [offset, value] of [
    [4, 36 + samples],
    [16, 16],
    [20, 0x10001],
    [24, 8000],
    [28, 8000],
    [32, 0x80001],
    [40, samples],
  ]) {
    body.writeUInt32LE(value, offset);
  }
  return { type: 'audio/wav', body };
}

/** A font that SillyTavern ships. */
export const font = () => ({
  type: 'font/woff2',
  body: fs.readFileSync(path.join(hostFolder, 'public/webfonts/fa-brands-400.woff2')),
});
