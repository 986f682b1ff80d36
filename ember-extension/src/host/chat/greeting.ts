// Switches the first message to another of its swipes, and draws that later.

import { Failure, phrase } from '../../phrase';
import type { TaskHandlers } from '../../runtime';
import { reportChatValues } from './chat-values';
import { context, emitHostEvent } from '../api/context';
import { host } from '../api/modules';
import { redrawMessage, swipeOf } from './messages';

export const greetingTasks: TaskHandlers<'pickGreeting' | 'showGreeting'> = {
  pickGreeting({ swipe }) {
    const [message] = context().chat;
    if (!message || message.is_user) throw new Failure(phrase`this chat does not start with a greeting`);
    const wanted = Math.min(swipe, Math.max((message.swipes?.length ?? 1) - 1, 0));
    if (wanted === swipeOf(message)) return false;
    host.syncMesToSwipe(0);
    host.syncSwipeToMes(0, wanted);
    host.refreshSwipeButtons(true);
    reportChatValues();
    return true;
  },
  showGreeting() {
    redrawMessage(0);
    host.refreshSwipeButtons(true);
    return emitHostEvent('MESSAGE_SWIPED', 0);
  },
};
