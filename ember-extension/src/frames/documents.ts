// The two documents around an app.

import guest from 'ember:guest';
import wrapper from 'ember:wrapper';

import { t } from '../host/widgets';
import type { Boot, Words } from './envelope';

// The app's frame inherits this policy. Only `mediaSources` reach the network, and
// `frame-src` is what keeps the app from navigating its own frame.
const policy = (mediaSources: string[]): string =>
  [
    "default-src 'none'",
    "script-src 'unsafe-inline' 'unsafe-eval' blob: data:",
    "style-src 'unsafe-inline' blob: data:",
    ['img-src blob: data:', ...mediaSources].join(' '),
    ['media-src blob: data:', ...mediaSources].join(' '),
    'font-src blob: data:',
    'connect-src blob: data:',
    "frame-src 'none'",
    "form-action 'none'",
    'base-uri about:',
  ].join('; ');

// Without the base, `#fragment` links and relative addresses would point at SillyTavern.
const HEAD = '<!doctype html><base href="about:srcdoc">';

export const wrapperDocument = (mediaSources: string[]): string =>
  `${HEAD}<meta http-equiv="Content-Security-Policy" content="${policy(mediaSources)}">` +
  '<meta name="referrer" content="no-referrer">' +
  '<meta http-equiv="x-dns-prefetch-control" content="off">' +
  '<style>html,body,iframe{display:block;width:100%;height:100%;margin:0;border:0;overflow:hidden}</style>' +
  `<body><script>${wrapper}</script>`;

/** All of ours is on the first line, so that an error's line is the author's. */
export function appDocument({ page, ...rest }: Omit<Boot, 'words'>): string {
  const words: Words = {
    appAsks: t`An app in this chat asks:`,
    keepAsking: t`Ember: an app in this chat keeps asking questions. Let it go on?`,
    restartAndAnswer: t`Restart and answer`,
    ok: t`OK`,
    close: t`Close`,
  };
  const boot = JSON.stringify({ ...rest, words, page: { ...page, html: '' } });
  return `${HEAD}<script data-boot='${boot.replaceAll('&', '&amp;').replaceAll("'", '&#39;')}'>${guest}</script>${page.html}`;
}
