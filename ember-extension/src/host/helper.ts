// Performs the runtime's tasks for Tavern Helper's interface.

import { user_avatar } from '/script.js';

import { frameOf } from '../frames/live';
import type { HelperTask } from '../generated/protocol';
import { send } from '../runtime';
import { context } from './context';
import { follow, look } from './helper-story';
import { storeVariables } from './helper-variables';
import { swipeOf } from './messages';
import { chatHasChanged } from './open-chat';

type Task<Kind> = Extract<HelperTask, { kind: Kind }>;

const AVATAR_PX = 512;

/** A task that belongs to a call gives the promise of its end. */
export function performHelperTask(task: HelperTask): Promise<void> | undefined {
  switch (task.kind) {
    case 'follow':
      return void follow(task);
    case 'store':
      return store(task);
    case 'readComposer':
      return void send({ kind: 'helper', event: { kind: 'composer', text: composer().value } });
    case 'writeComposer':
      composer().value = task.text;
      return void composer().dispatchEvent(new Event('input', { bubbles: true }));
    case 'pickGreeting':
      return pickGreeting(task);
    case 'avatar':
      return void sendAvatar(task).catch((error: unknown) => console.warn('Ember could not read an avatar.', error));
    default:
      throw new Error(`Unhandled task: ${JSON.stringify(task satisfies never)}`);
  }
}

function composer(): HTMLTextAreaElement {
  return document.querySelector('#send_textarea') as HTMLTextAreaElement;
}

async function store(task: Task<'store'>): Promise<void> {
  if (chatHasChanged()) throw new Error('the chat closed before the variables were changed');
  // Before as well, so that somebody else's change is not taken for this one.
  look();
  const saved = storeVariables(task);
  look(true);
  await saved;
}

async function pickGreeting(task: Task<'pickGreeting'>): Promise<void> {
  const { chat, swipe } = context();
  const [message] = chat;
  if (!message || message.is_user) throw new Error('this chat does not start with a greeting');
  // One past the last would have the host generate a new one.
  const wanted = Math.min(task.swipe, Math.max((message.swipes?.length ?? 1) - 1, 0));
  if (wanted === swipeOf(message)) return;
  // Not within the runtime's turn: the swipe takes away the frame that asked for it.
  await Promise.resolve();
  await swipe.to(null, 'right', { source: 'swipe_picker', message, forceMesId: 0, forceSwipeId: wanted });
}

/** The pixels are drawn anew, because a character's picture holds its whole card. */
async function sendAvatar({ frame, message, user }: Task<'avatar'>): Promise<void> {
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
}
