// The pictures of the user and the character, which the host sends to an app that shows them.

import { boot, on } from './channel';

type Who = 'user' | 'character';

// In a frame, `location.origin` is "null".
const ROOT = String.raw`(?:null|\.*)/?`;
const ADDRESSES: Record<Who, RegExp> = {
  user: addressPattern('userAvatarPath', 'User(?: |%20)Avatars', 'persona'),
  character: addressPattern('charAvatarPath', 'characters', 'avatar'),
};

/** A path that goes a folder deeper is a sprite's. */
function addressPattern(macro: string, folder: string, thumbnail: string): RegExp {
  const path = String.raw`${folder}(?:/|%2f)(?![^?#]*[/\\])|thumbnail\?(?:.*&)?type=${thumbnail}(?:&|$)`;
  return new RegExp(String.raw`^\s*${ROOT}(?:\{\{${macro}\}\}|${path})`, 'i');
}

export interface Avatar {
  /** Gives the blob address, or undefined if there is no such picture. */
  loading: Promise<string | undefined>;
  address?: string | undefined;
}

export const avatars = new Map<Who, Avatar>();

export function installAvatars(): void {
  for (const who of ['user', 'character'] as const) {
    if (!boot.avatars[who]) continue;
    const loading = new Promise<string | undefined>((resolve) => {
      on('avatar', ({ user, picture }) => {
        if (user !== (who === 'user')) return;
        avatar.address = picture && URL.createObjectURL(picture);
        if (avatar.address) fillClasses(boot.page.avatarClasses[who], avatar.address);
        resolve(avatar.address);
      });
    });
    const avatar: Avatar = { loading };
    avatars.set(who, avatar);
  }
}

/** The avatar that a macro or a path on SillyTavern's server stands for. */
export function avatarAt(address: string): Avatar | undefined {
  for (const [who, avatar] of avatars) if (ADDRESSES[who].test(address)) return avatar;
  return undefined;
}

function fillClasses(classes: string[], address: string): void {
  const sheet = new CSSStyleSheet();
  // In a layer, so that any rule of the author's outranks it.
  sheet.replaceSync(`@layer{${classes.map((name) => `.${name}`).join()}{background-image:url(${address})}}`);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}
