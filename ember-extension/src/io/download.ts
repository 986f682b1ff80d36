// Hands a file to the browser's downloads.

import { bodyOf } from '../frames/live';
import type { TaskHandlers } from '../runtime';

export const downloadTasks: TaskHandlers<'saveFile'> = {
  saveFile: ({ call, name }) => download(name, bodyOf(call) ?? ''),
};

export function download(name: string, content: BlobPart): void {
  // The address has this page's origin, so its type must be one that no browser shows as a page.
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
