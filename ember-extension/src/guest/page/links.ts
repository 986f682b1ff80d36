// Links. Following one would replace the app with an error page, so none is followed.

import { wording } from '../../phrase';
import { boot, call } from '../channel';
import { mayFollow } from '../guards/foreign-code';
import { listenFirst } from '../guards/listeners';
import { replaceMethod } from '../guards/primitives';
import { readLocal, remote } from '../network/address';
import { brokeredFetch } from '../network/fetch';
import { copy } from './clipboard';
import { asDefaultAction, closest } from './events';
import { goToFragment } from './history';
import { showMessage, showNotice } from './notice';

const LINK = 'a[*|href], area[href]';

export function installLinks(): void {
  listenFirst('click', onClick);

  // The usual way to save a file is to click a link that is in no document.
  const listenIfDetached = (element: EventTarget): void => {
    if (element instanceof HTMLAnchorElement && !element.isConnected) element.addEventListener('click', onClick, true);
  };
  replaceMethod(HTMLElement.prototype, 'click', (click, self) => {
    listenIfDetached(self);
    click(self);
  });
  replaceMethod(HTMLAnchorElement.prototype, 'dispatchEvent', (dispatch, self, event: Event) => {
    listenIfDetached(self);
    return dispatch(self, event);
  });

  window.open = (address) => {
    if (address) showAddress(String(address));
    return null;
  };
}

function onClick(event: Event): void {
  const link = closest(event, LINK);
  if (!link) return;
  const follow = (): void => {
    event.preventDefault();
    const attribute = link.hasAttribute('href') ? 'href' : 'xlink:href';
    const written = link.getAttribute(attribute) ?? '';
    const address = written.trim();
    const name = link.getAttribute('download');
    if (address.startsWith('#')) scrollToFragment(address);
    else if (/^javascript:/i.test(address)) runScript(attribute, written);
    else if (name !== null) save(address, name).catch((error: unknown) => showMessage((error as Error).message));
    else if (address) showAddress(address);
  };

  // Should the event escape us, the sandbox refuses a new window where it would allow a navigation.
  const target = link.getAttribute('target');
  if (target !== '_blank') {
    link.setAttribute('target', '_blank');
    setTimeout(() => (target === null ? link.removeAttribute('target') : link.setAttribute('target', target)));
  }
  // A file's address is often revoked right after the click, so one that nobody can cancel is taken now.
  if (event.cancelable) asDefaultAction(event, follow);
  else follow();
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function scrollToFragment(hash: string): void {
  if (hash === '#' && !location.hash) return;
  goToFragment(hash);
  // The frame is as tall as its content, so it is the chat that has to scroll.
  const name = decode(hash.slice(1));
  const target = document.getElementById(name) ?? document.getElementsByName(name)[0];
  if (navigator.userActivation.isActive) target?.scrollIntoView({ block: 'nearest' });
}

function runScript(attribute: string, address: string): void {
  if (!mayFollow(attribute, address)) return;
  const source = address.trim().slice('javascript:'.length);
  const script = Object.assign(document.createElement('script'), { text: decode(source) });
  document.documentElement.appendChild(script).remove();
}

async function save(address: string, name: string): Promise<void> {
  const response = await (readLocal(address) ?? brokeredFetch(address));
  if (!response.ok) throw new Error(`${address} answered with status ${response.status}.`);
  const fromAddress = remote(address) && decode(new URL(response.url).pathname.replace(/.*\//, ''));
  await call({ kind: 'saveFile', name: name || fromAddress || 'download' }, { body: await response.blob() });
}

function showAddress(address: string): void {
  const actions = {
    [boot.words.copyLink]: () => void copy(address).catch((error: unknown) => showMessage((error as Error).message)),
    [boot.words.close]: () => undefined,
  };
  showNotice({ text: wording({ code: boot.words.linkLeadsTo, args: [address] }), actions });
}
