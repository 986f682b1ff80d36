// The pictures of the user and of characters, for frames.

import { user_avatar } from '/script.js';

import { frameOf } from '../frames/live';
import type { TaskHandlers } from '../runtime';
import { context } from './context';

const AVATAR_PX = 512;

export const avatarTasks: TaskHandlers<'sendAvatar'> = {
  /** The pixels are drawn anew, because a character's picture holds its whole card. */
  async sendAvatar({ frame, message, user }) {
    const { chat, characters, characterId } = context();
    const speakers = [chat[message]?.original_avatar, characters[Number(characterId ?? NaN)]?.avatar];
    const speaker = speakers.find((avatar) => characters.some((character) => character.avatar === avatar));
    const file = user ? user_avatar : speaker;
    if (!file) return;
    const response = await fetch(`/${user ? 'User%20Avatars' : 'characters'}/${encodeURIComponent(file)}`);
    const picture = await createImageBitmap(await response.blob());
    const scale = Math.min(AVATAR_PX / Math.max(picture.width, picture.height), 1);
    const canvas = new OffscreenCanvas(Math.ceil(picture.width * scale), Math.ceil(picture.height * scale));
    canvas.getContext('2d')?.drawImage(picture, 0, 0, canvas.width, canvas.height);
    picture.close();
    const blob = await canvas.convertToBlob({ type: 'image/webp' });
    frameOf(frame)?.tell({ kind: 'avatar', user, picture: blob });
  },
};
