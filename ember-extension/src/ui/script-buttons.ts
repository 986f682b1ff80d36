// The buttons of a card's scripts, among the quick replies.

import { hostState } from '../host/chat/busy';
import { placeScriptButtons } from '../host/page/card-places';
import { keepingEnd } from '../host/page/scroll';
import { t } from '../host/api/widgets';
import { send, type TaskHandlers } from '../runtime';
import { menuButton } from './controls';
import { h } from './dom';

const row = h('div', { class: 'ember-script-buttons', role: 'group', 'aria-label': t`Buttons of the card's scripts` });

export const scriptButtonTasks: TaskHandlers<'showScriptButtons'> = {
  showScriptButtons({ buttons }) {
    const elements = buttons.map(([slot, button]) =>
      menuButton(button, null, () => send({ kind: 'press', slot, button, host: hostState() })),
    );
    keepingEnd(() => row.replaceChildren(...elements));
    if (!row.isConnected) placeScriptButtons(row);
  },
};
