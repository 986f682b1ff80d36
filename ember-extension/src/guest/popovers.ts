// The height that an open popover needs. It adds nothing to the flow, so a low frame would crop it.

import { theme } from './look';

/** Between a popover and the frame's edge, in pixels. */
const GAP = 8;

/** Only grows while one is open, because a centred popover moves with the frame's height. */
let room = 0;

export function popoverRoom(): number {
  const open = document.querySelectorAll(':popover-open:not(ember-notice)');
  if (open.length === 0) room = 0;
  for (const popover of open) {
    const { top, bottom, height } = popover.getBoundingClientRect();
    // One that is as high as the frame lets it be scrolls what it could show.
    const squeezed = height > innerHeight / 2 ? popover.scrollHeight - popover.clientHeight : 0;
    if (top >= -1 && bottom <= innerHeight + 1 && squeezed <= 1) continue;
    const wanted = Math.max(top, GAP) + height + squeezed + GAP;
    room = Math.max(room, Math.ceil(Math.min(wanted, Math.max(theme.stage, height + 2 * GAP))));
  }
  return room;
}
