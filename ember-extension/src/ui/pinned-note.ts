// What a message shows in the place of an app that is in the panel.

import type { SlotId } from '../generated/protocol';
import { hostState } from '../host/chat/busy';
import { t } from '../host/api/widgets';
import { send } from '../runtime';
import { blockRoot } from './block-root';
import { button, h } from './dom';

export function showPinnedNote({ id, element }: { id: SlotId; element: Element }): void {
  const unpin = (): void => send({ kind: 'command', slot: id, command: 'togglePin', host: hostState() });
  blockRoot(element).replaceChildren(
    h(
      'div',
      { class: 'note' },
      h('span', {}, t`This app is in the panel.`),
      button(t`Unpin`, unpin, { class: 'link' }),
    ),
  );
}
