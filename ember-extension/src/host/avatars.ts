// The pictures of the user and of characters, for frames.

import { user_avatar } from '/script.js';

import { frameOf } from '../frames/live';
import type { TaskHandlers } from '../runtime';
import { context } from './context';

const AVATAR_PX = 512;

export const avatarTasks: TaskHandlers<'sendAvatar'> = {
  /** The frame is told also when there is no picture, so that it need not go on waiting. */
  async sendAvatar({ frame, message, user }) {
    const path = user ? `/User%20Avatars/${encodeURIComponent(user_avatar)}` : speakerPath(message);
    let picture: Blob | undefined;
    try {
      if (path) picture = await redrawn(path);
    } finally {
      frameOf(frame)?.tell({ kind: 'avatar', user, picture });
    }
  },
};

function speakerPath(message: number): string | undefined {
  const { chat, characters, characterId } = context();
  const speakers = [chat[message]?.original_avatar, characters[Number(characterId ?? NaN)]?.avatar];
  const speaker = speakers.find((avatar) => characters.some((character) => character.avatar === avatar));
  return speaker && `/characters/${encodeURIComponent(speaker)}`;
}

/** The pixels are drawn anew, because a character's picture holds its whole card. */
async function redrawn(path: string): Promise<Blob> {
  const picture = await createImageBitmap(await (await fetch(path)).blob());
  const scale = Math.min(AVATAR_PX / Math.max(picture.width, picture.height), 1);
  const canvas = new OffscreenCanvas(Math.ceil(picture.width * scale), Math.ceil(picture.height * scale));
  canvas.getContext('2d')?.drawImage(picture, 0, 0, canvas.width, canvas.height);
  picture.close();
  return canvas.convertToBlob({ type: 'image/webp' });
}
