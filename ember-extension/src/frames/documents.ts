// The document of an app's frame.

import guest from 'ember:guest';

import { t } from '../host/api/widgets';
import { HOLE } from '../phrase';
import { HEAD } from '../wrapper/document';
import type { Boot, Words } from './envelope';
import { withNonces } from './nonce';

/** All of ours is on the first line, so that an error's line is the author's. */
export function appDocument({ page, ...rest }: Omit<Boot, 'words'>): string {
  const words: Words = {
    appAsks: t`An app in this chat asks:`,
    keepAsking: t`Ember: an app in this chat keeps asking questions. Let it go on?`,
    restartAndAnswer: t`Restart and answer`,
    ok: t`OK`,
    close: t`Close`,
    copyLink: t`Copy link`,
    linkLeadsTo: t`An app cannot open other pages. This link leads to ${HOLE}`,
  };
  const boot = JSON.stringify({ ...rest, words, page: { ...page, html: '' } });
  return `${HEAD}<script data-boot='${boot.replaceAll('&', '&amp;').replaceAll("'", '&#39;')}'>${guest}</script>${withNonces(page.html)}`;
}
