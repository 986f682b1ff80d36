// Makes media elements take remote addresses from scripts, and read them back as written.

import { replaceAccessor, replaceMethod, uncurry, type Original } from '../guards/primitives';
import { remote } from './address';
import { update, waitingFor } from './loading';
import { ATTRIBUTES, isRemote, keepAttributeMethods, kept, keptName, real } from './sources';

const isAddress = (element: Element, name: unknown): boolean => {
  return ATTRIBUTES.get(element.localName)?.includes(String(name).toLowerCase()) ?? false;
};

export function installMedia(): void {
  keepAttributeMethods();
  redirectAttributes();
  imitateImages();
  imitatePlayers();
}

/** Sets an address, or removes it when `value` is null. `natively` does so for one that is not remote. */
function assign(element: Element, attribute: string, value: string | null, natively: () => unknown): void {
  const name = attribute.toLowerCase();
  const wasKept = kept(element, name) !== null;
  if (value !== null && isRemote(name, value)) {
    real.set(element, keptName(name), value);
    // A picture stays until the next one has arrived, but a recording stops at once.
    if (name === 'src' && element.localName !== 'img') real.remove(element, name);
    if (name === 'src' && element instanceof HTMLMediaElement && element.currentSrc) element.load();
    update(element, name !== 'poster' || kept(element, 'src') === null);
  } else {
    if (wasKept) real.remove(element, keptName(name));
    natively();
    if (wasKept) update(element);
  }
}

function redirectAttributes(): void {
  const owners = [
    HTMLImageElement,
    HTMLSourceElement,
    HTMLMediaElement,
    HTMLVideoElement,
    HTMLTrackElement,
    HTMLInputElement,
  ];
  for (const { prototype } of owners) {
    for (const name of ['src', 'srcset', 'poster']) {
      replaceAccessor<Element>(prototype, name, {
        get: (get, self) =>
          (name === 'srcset' ? kept(self, name) : (remote(kept(self, name)) ?? kept(self, name))) ?? get(self),
        set: (set, self, value) => assign(self, name, String(value), () => set(self, value)),
      });
    }
  }

  const owner = Element.prototype;
  const written = (element: Element, name: string): string | null =>
    isAddress(element, name) ? kept(element, name.toLowerCase()) : null;
  replaceMethod(owner, 'getAttribute', (get, self, name: string) => written(self, name) ?? get(self, name));
  replaceMethod(owner, 'hasAttribute', (has, self, name: string) => written(self, name) !== null || has(self, name));
  replaceMethod(owner, 'setAttribute', (set, self, name: string, value: unknown) => {
    if (isAddress(self, name)) assign(self, name, String(value), () => set(self, name, value));
    else set(self, name, value);
  });
  replaceMethod(owner, 'setAttributeNS', (set, self, namespace: unknown, name: string, value: unknown) => {
    if (isAddress(self, name)) assign(self, name, String(value), () => set(self, namespace, name, value));
    else set(self, namespace, name, value);
  });
  replaceMethod(owner, 'removeAttribute', (remove, self, name: string) => {
    if (isAddress(self, name)) assign(self, name, null, () => remove(self, name));
    else remove(self, name);
  });
}

async function arrival(element: Element): Promise<void> {
  while (waitingFor(element)) await waitingFor(element);
}

function imitateImages(): void {
  const owner = HTMLImageElement.prototype;
  replaceAccessor(owner, 'complete', { get: (get, self) => !waitingFor(self) && get(self) });
  replaceMethod(owner, 'decode', (decode, self) =>
    waitingFor(self) ? arrival(self).then(() => decode(self)) : decode(self),
  );
}

function imitatePlayers(): void {
  const owner = HTMLMediaElement.prototype;
  const nativeLoad = uncurry(owner.load);
  /** Players that were told to play before their file had arrived. */
  const eager = new WeakMap<HTMLMediaElement, Promise<unknown>>();

  const playOnArrival = async (
    play: Original<HTMLMediaElement>,
    player: HTMLMediaElement,
    isCurrent: () => boolean,
  ): Promise<unknown> => {
    await arrival(player);
    if (!isCurrent()) throw new DOMException('The play() request was interrupted by a call to pause().', 'AbortError');
    eager.delete(player);
    return play(player);
  };
  replaceMethod(owner, 'play', (play, self) => {
    update(self);
    if (!waitingFor(self)) return play(self);
    // Safari lets a player sound only if a tap has started or loaded it, and the file comes too late for this one.
    if (navigator.userActivation.isActive && self.readyState === self.HAVE_NOTHING) nativeLoad(self);
    const playing: Promise<unknown> = eager.get(self) ?? playOnArrival(play, self, () => eager.get(self) === playing);
    eager.set(self, playing);
    return playing;
  });
  replaceMethod(owner, 'pause', (pause, self) => {
    eager.delete(self);
    pause(self);
  });
  replaceMethod(owner, 'load', (load, self) => {
    update(self);
    load(self);
  });
  replaceAccessor(owner, 'paused', { get: (get, self) => !eager.has(self) && get(self) });

  window.Audio = new Proxy(Audio, {
    construct(target, [address]: unknown[], newTarget) {
      const audio = Reflect.construct(target, [], newTarget) as HTMLAudioElement;
      if (address !== undefined) audio.src = address as string;
      return audio;
    },
  });
}
