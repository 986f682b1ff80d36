// Fetches what a media element asks for, and hands it to the browser as a blob.
//
// The browser then fires `load` and `error` by itself. A file that cannot be had becomes an
// address that cannot be decoded, so a failure looks as it does on any page.

import { avatarAt } from '../avatars';
import { onHost, remote } from './address';
import { reportFailedMedia } from './fetch';
import { localCopy } from './files';
import { ATTRIBUTES, bestCandidate, candidates, directAddress, kept, real, setAside } from './sources';

const BROKEN = 'data:,';

interface Job {
  /** The addresses that it was started for. */
  key: string;
  /** Absent once the browser has the file. */
  waiting: Promise<void> | undefined;
}

/** Whether the element still wants what was asked for. */
type Wanted = () => boolean;

const jobs = new WeakMap<Element, Job>();
const { load: restartPlayer } = HTMLMediaElement.prototype;

/** Resolves when the browser has the element's file. Undefined if it is not waiting for one. */
export const waitingFor = (element: Element): Promise<void> | undefined => jobs.get(element)?.waiting;

/** Brings an element up to date with its addresses. `again` reloads one that has not changed. */
export function update(changed: Element, again = false): void {
  // A template or a parsed document loads nothing.
  if (changed.ownerDocument !== document) return;
  const element = changed.localName === 'source' ? userOf(changed) : changed;
  if (!element) return;
  const parts = [element, ...sourcesOf(element)];
  parts.forEach(setAside);
  const addresses = parts.flatMap((part) => ATTRIBUTES.get(part.localName)?.map((name) => kept(part, name)));
  if (!addresses.some(Boolean)) return void jobs.delete(element);
  const key = JSON.stringify(addresses);
  if (!again && jobs.get(element)?.key === key) return;

  for (const part of parts) part.addEventListener('error', hideEarlyError, true);
  const job: Job = { key, waiting: undefined };
  const wanted = (): boolean => jobs.get(element) === job;
  jobs.set(element, job);
  // Like the browser, let the script finish setting attributes first.
  job.waiting = Promise.resolve()
    .then(() => (wanted() ? load(element, wanted) : undefined))
    .finally(() => (job.waiting = undefined));
}

/** The browser may complain about an element before it has been given its file. Later complaints are real. */
export function hideEarlyError(event: Event): void {
  const { target } = event;
  if (!event.isTrusted || !(target instanceof Element) || !ATTRIBUTES.has(target.localName)) return;
  update(target);
  const unserved = kept(target, 'src') !== null && real.get(target, 'src') === null && target.localName === 'source';
  if (unserved || (waitingFor(target) && real.get(target, 'src') !== BROKEN)) return event.stopImmediatePropagation();
  const direct = ATTRIBUTES.get(target.localName)
    ?.map((name) => directAddress(target, name))
    .find(Boolean);
  // Listeners on the window and on the element both hear the event.
  if (direct && event.currentTarget === target) reportFailedMedia(direct);
}

function userOf({ parentElement: parent }: Element): Element | null {
  return parent instanceof HTMLMediaElement
    ? parent
    : parent?.localName === 'picture'
      ? parent.querySelector('img')
      : null;
}

function sourcesOf(element: Element): HTMLSourceElement[] {
  const inPicture = element.localName === 'img' && element.parentElement?.localName === 'picture';
  const parent = inPicture ? element.parentElement : element instanceof HTMLMediaElement ? element : undefined;
  return [...(parent?.children ?? [])].filter((child) => child instanceof HTMLSourceElement);
}

async function load(element: Element, wanted: Wanted): Promise<void> {
  if (element instanceof HTMLImageElement) return loadImage(element, wanted);
  if (element instanceof HTMLMediaElement) return loadPlayer(element, wanted);
  await serve(element, element.localName === 'image' ? 'href' : 'src', wanted);
}

/** Fills one attribute, and says whether the file arrived. */
async function serve(
  element: Element,
  name: string,
  wanted: Wanted,
  choice = { url: kept(element, name), descriptor: '' },
): Promise<boolean> {
  if (choice.url === null) return false;
  const url = remote(choice.url) ?? onHost(choice.url);
  const address = await (avatarAt(choice.url)?.loading ?? (url ? localCopy(url) : choice.url));
  // `data:,` would lose its comma in a srcset.
  const value = name === 'srcset' ? `${address ?? `${BROKEN}x`} ${choice.descriptor}` : (address ?? BROKEN);
  if (wanted()) real.set(element, name, value);
  return address !== undefined;
}

async function loadImage(image: HTMLImageElement, wanted: Wanted): Promise<void> {
  if (image.loading === 'lazy') await inView(image);
  const sources = sourcesOf(image);
  for (const { media } of sources) {
    if (media) matchMedia(media).addEventListener('change', () => wanted() && update(image, true), { once: true });
  }
  const source = sources.find(({ media, srcset }) => srcset && (!media || matchMedia(media).matches));
  const chooser = source ?? image;
  const srcset = kept(chooser, 'srcset');
  if (srcset === null) {
    if (!source) await serve(image, 'src', wanted);
    return;
  }
  const list = candidates(srcset);
  const src = source ? null : image.getAttribute('src');
  if (src && !list.some(({ descriptor }) => descriptor.endsWith('w'))) list.push({ url: src, descriptor: '1x' });
  await serve(chooser, 'srcset', wanted, bestCandidate(list));
}

function inView(element: Element): Promise<void> {
  return new Promise((resolve) => {
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        observer.disconnect();
        resolve();
      },
      { root: document, rootMargin: '600px' },
    );
    observer.observe(element);
  });
}

async function loadPlayer(player: HTMLMediaElement, wanted: Wanted): Promise<void> {
  void serve(player, 'poster', wanted);
  if (player.hasAttribute('src')) return void (await serve(player, 'src', wanted));

  // Only the first source that arrives is fetched. The browser reports those before it as failed.
  const sources = sourcesOf(player).filter(({ type }) => !type || player.canPlayType(type));
  if (!sources.some((source) => kept(source, 'src'))) return;
  for (const source of sources) {
    if (!wanted() || kept(source, 'src') === null || (await serve(source, 'src', wanted))) break;
  }
  if (wanted()) restartPlayer.call(player);
}
