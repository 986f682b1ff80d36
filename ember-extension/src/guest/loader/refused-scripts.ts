// Tells of a script that was not loaded. If the app is ready for that, it is no error.

import type { Translatable } from '../../generated/protocol';
import { log } from '../console';
import { noteRefusal } from '../dead-buttons';
import { remote } from '../network/address';
import { reportWords } from './errors';
import { loadableAt, notInSource } from './outside';

/** Says whether the app hears of the failure. */
type Catcher = (words: Translatable) => boolean;

const catchers = new Map<string, Catcher[]>();

/** Without the query, to which jQuery adds. */
const fileAt = (address: string): string => (remote(address) ?? address).replace(/[?#].*/s, '');

export function mayCatch(address: string, catcher: Catcher): void {
  catchers.set(fileAt(address), [...(catchers.get(fileAt(address)) ?? []), catcher]);
}

/** For a script that the frame's policy has blocked. */
export function tellOfBlockedScript(address: string): void {
  const obstacle = loadableAt(address, false)?.obstacle;
  const words = obstacle ?? notInSource(address);
  const isCaught = catchers.get(fileAt(address))?.some((catcher) => catcher(words));
  catchers.delete(fileAt(address));
  if (isCaught) tellOfCaught(words);
  else reportWords(words, null, !obstacle);
}

export function tellOfCaught(words: Translatable): void {
  log('warn', words);
  noteRefusal(words);
}
