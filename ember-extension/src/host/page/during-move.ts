// What the reader sees while an app moves the story on.

import type { ChatView } from '../../generated/protocol';
import { fullScreenOwner, leaveFullScreen } from '../../ui/full-screen';
import { followReply, holdingStill, stopHolding } from './scroll';

/** `follows` is false for a change after which the chat has no reason to go to its end. */
export function duringMove<Result>(view: ChatView, move: () => Promise<Result>, follows = true): Promise<Result> {
  if (view === 'needed' && fullScreenOwner() === 'reader') leaveFullScreen();
  if (view === 'stays' || fullScreenOwner()) return holdingStill(move);
  if (follows) {
    stopHolding();
    followReply();
  }
  return move();
}
