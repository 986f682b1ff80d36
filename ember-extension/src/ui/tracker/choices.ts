// The row of next moves under the last reply. A press sends that one as the player's message.

import type { TrackerView } from '../../generated/protocol';
import { chatElement, context } from '../../host/api/context';
import { t, toast } from '../../host/api/widgets';
import { hostState } from '../../host/chat/busy';
import { messageWithKey } from '../../host/chat/mirror';
import { turnTasks } from '../../host/chat/turns';
import { keepingEnd } from '../../host/page/scroll';
import { asTyped } from '../../host/prompt/regex-scripts';
import { causeOf } from '../../phrase';
import { button, h } from '../dom';

const row = h('div', { class: 'ember-tracker-choices', role: 'group' });
let shown: TrackerView['choices'] = null;

export function showChoices(choices: TrackerView['choices']): void {
  if (JSON.stringify(choices) === JSON.stringify(shown)) return;
  shown = choices;
  row.remove();
  row.ariaLabel = t`What you could do next`;
  row.replaceChildren(...(choices?.[1] ?? []).map((text) => button(text, () => void choose(text), { dir: 'auto' })));
  placeChoices();
}

/** The host may have drawn the message anew. */
export function placeChoices(): void {
  const message = shown?.[1].length ? messageWithKey(shown[0]) : undefined;
  if (!message || row.isConnected) return;
  const block = chatElement().querySelector(`.mes[mesid="${context().chat.lastIndexOf(message)}"] .mes_block`);
  if (block) keepingEnd(() => block.append(row));
}

async function choose(text: string): Promise<void> {
  const { busy, modelConnected, hasSpeaker } = hostState();
  if (busy || !row.isConnected) return;
  if (!modelConnected) return toast('info', t`No model is connected, so there is no reply.`);
  row.remove();
  try {
    await turnTasks.sendMessage({ kind: 'sendMessage', text: asTyped(text), view: 'follows' });
    if (hasSpeaker)
      await turnTasks.generate({ kind: 'generate', way: 'next', replace: false, member: null, view: 'follows' });
  } catch (error) {
    toast('warning', t`That did not work: ${causeOf(error)}`);
  }
}
