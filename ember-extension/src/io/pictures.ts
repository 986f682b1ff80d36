// Takes out of a picture what it does not show: a character's card, a prompt, the place of a photo.

const PNG = '\x89PNG';
/** The chunks that a PNG is drawn from, an animated one too. */
const DRAWN_CHUNKS = /^(IHDR|PLTE|IDAT|IEND|tRNS|gAMA|cHRM|sRGB|iCCP|cICP|acTL|fcTL|fdAT)$/;
/** In the header of an extended WebP file, the flags for Exif and XMP data. */
const WEBP_METADATA = 0b1100;

const letters = (bytes: Uint8Array, start: number, length: number): string =>
  String.fromCharCode(...bytes.subarray(start, start + length));

/** The kind of file is told by its bytes, because its name may lie. Other files stay as they are. */
export async function withoutMetadata(file: ArrayBuffer): Promise<ArrayBuffer> {
  const bytes = new Uint8Array(file);
  if (letters(bytes, 0, 4) === PNG) return drawnChunks(bytes).arrayBuffer();
  const isWebp = letters(bytes, 8, 8) === 'WEBPVP8X';
  const hasMetadata = isWebp ? ((bytes[20] ?? 0) & WEBP_METADATA) !== 0 : isJpegWithMetadata(bytes);
  if (!hasMetadata) return file;
  // Cutting it out would also lose which way up the photo is.
  return (await redrawn(new Blob([file]), isWebp ? 'image/webp' : 'image/jpeg')).arrayBuffer();
}

/** A new file with the same pixels, and at most `maxPixels` along each side. */
export async function redrawn(file: Blob, type: string, maxPixels = Infinity): Promise<Blob> {
  const picture = await createImageBitmap(file);
  const scale = Math.min(maxPixels / Math.max(picture.width, picture.height), 1);
  const canvas = new OffscreenCanvas(Math.ceil(picture.width * scale), Math.ceil(picture.height * scale));
  canvas.getContext('2d')?.drawImage(picture, 0, 0, canvas.width, canvas.height);
  picture.close();
  return canvas.convertToBlob({ type });
}

function drawnChunks(png: Uint8Array<ArrayBuffer>): Blob {
  const view = new DataView(png.buffer);
  const parts = [png.subarray(0, 8)];
  // A chunk is its length, its name, its data and a checksum.
  for (let at = 8; at + 12 <= png.length;) {
    const end = at + 12 + view.getUint32(at);
    if (DRAWN_CHUNKS.test(letters(png, at + 4, 4))) parts.push(png.subarray(at, end));
    at = end;
  }
  return new Blob(parts);
}

function isJpegWithMetadata(bytes: Uint8Array): boolean {
  const [START, EXIF_OR_XMP, IPTC, COMMENT, PIXELS] = [0xffd8, 0xffe1, 0xffed, 0xfffe, 0xffda];
  const word = (at: number): number => ((bytes[at] ?? 0) << 8) | (bytes[at + 1] ?? 0);
  if (word(0) !== START) return false;
  // A segment is its marker, its length and its data.
  for (let at = 2; bytes[at] === 0xff && word(at) !== PIXELS; at += 2 + word(at + 2)) {
    if ([EXIF_OR_XMP, IPTC, COMMENT].includes(word(at))) return true;
  }
  return false;
}
