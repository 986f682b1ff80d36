// The service worker that serves wrapper frames.
//
// Only a response can carry `Connection-Allowlist`, and an extension cannot add headers to
// SillyTavern's. With it the browser itself refuses what no Content Security Policy covers: the
// connection that Chromium opens for a blocked navigation, connection hints and WebRTC.
//
// Its scope is a folder that does not exist. It controls no page, and without it the address of a
// wrapper gives only the server's "Not Found".

import { sandboxFlags } from '../frames/envelope';
import { wrapperDocument } from '../wrapper/document';

// TypeScript's types for workers cannot be loaded beside those for pages.
declare const self: {
  skipWaiting(): Promise<void>;
  addEventListener(type: 'install', listener: () => void): void;
  addEventListener(
    type: 'fetch',
    listener: (event: { request: Request; respondWith(response: Response): void }) => void,
  ): void;
};

/** The address is input like any other, and must add nothing of its own to a header or the markup. */
const MEDIA_SOURCE = /^https?:\/\/(\*\.)?[\w.-]+(:\d+)?$/;

self.addEventListener('install', () => void self.skipWaiting());

self.addEventListener('fetch', (event) => {
  if (event.request.destination !== 'iframe') return;
  const query = new URL(event.request.url).searchParams;
  const mediaSources = query.getAll('media').filter((source) => MEDIA_SOURCE.test(source));
  const headers = {
    'Content-Type': 'text/html; charset=utf-8',
    'Content-Security-Policy': `sandbox ${sandboxFlags(query.has('dialogs'))}`,
    'Connection-Allowlist': allowlist(mediaSources),
  };
  event.respondWith(new Response(wrapperDocument(mediaSources), { headers }));
});

/** It lets through what the document's policy does, which also decides where a redirect may lead. */
function allowlist(mediaSources: string[]): string {
  if (mediaSources.length === 0) return '()';
  const upgraded = mediaSources.map((source) => source.replace(/^http:/, 'https:'));
  const patterns = [...new Set([...mediaSources, ...upgraded])].map((source) => `"${source}"`);
  return `(${patterns.join(' ')});redirects=allow`;
}
