// The runtime's tasks for the stand-in.

import { bodyOf } from '../../frames/live';
import type { TaskHandlers } from '../../runtime';
import { closeStandIn, openStandIn, showWish } from '.';

export const standInTasks: TaskHandlers<'openStandIn' | 'showWish' | 'closeStandIn'> = {
  openStandIn,
  showWish: ({ frame, wish, call }) => showWish(frame, wish, bodyOf(call)),
  closeStandIn: ({ frame }) => closeStandIn(frame),
};
