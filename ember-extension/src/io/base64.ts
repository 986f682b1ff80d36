// Bytes as base64.

import { Failure, phrase } from '../phrase';

export function base64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^.*,/, ''));
    reader.onerror = () => reject(reader.error ?? new Failure(phrase`the file is unreadable`));
    reader.readAsDataURL(blob);
  });
}
