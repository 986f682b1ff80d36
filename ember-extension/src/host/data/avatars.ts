// The pictures of the user and of characters, for frames.

import { frameOf } from '../../frames/live';
import { redrawn } from '../../io/pictures';
import type { TaskHandlers } from '../../runtime';
import { context } from '../api/context';
import { host } from '../api/modules';

const AVATAR_PX = 512;

export const avatarTasks: TaskHandlers<'sendAvatar'> = {
  /** The frame is told also when there is no picture, so that it need not go on waiting. */
  async sendAvatar({ frame, message, user }) {
    const path = user ? `/User%20Avatars/${encodeURIComponent(host.user_avatar)}` : speakerPath(message);
    let picture: Blob | undefined;
    try {
      // The pixels are drawn anew, because a character's picture holds its whole card.
      if (path) picture = await redrawn(await (await fetch(path)).blob(), 'image/webp', AVATAR_PX);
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
