// The document of the trusted frame around an app.

import wrapper from 'ember:wrapper';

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
export const HEAD = '<!doctype html><base href="about:srcdoc">';

export const wrapperDocument = (mediaSources: string[]): string =>
  `${HEAD}<meta http-equiv="Content-Security-Policy" content="${policy(mediaSources)}">` +
  '<meta name="referrer" content="no-referrer">' +
  '<meta http-equiv="x-dns-prefetch-control" content="off">' +
  '<style>html,body,iframe{display:block;width:100%;height:100%;margin:0;border:0;overflow:hidden}</style>' +
  `<body><script>${wrapper}</script>`;
