// The frames that have a stand-in for the page, and what each has wished for.

import type { Sandbox } from '../../frames/sandbox';
import type { ToStandIn } from '../../frames/stand-in-envelope';
import type { FrameId, PagePiece, SlotId, WandItem } from '../../generated/protocol';
import { hostState } from '../../host/chat/busy';
import { send } from '../../runtime';
import type { Floats } from '../../ui/floats';

export interface PageScript {
  frame: FrameId;
  /** Its card's avatar and name. */
  card: string;
  name: string;
  readsText: boolean;
  /** Once it is mounted. */
  live?: { slot: SlotId; sandbox: Sandbox; floats: Floats };
  /** The version of each row that it has, and all of that as it was last told. */
  versions: Map<number, number>;
  toldRows: string;
  hidden: number[];
  wand: WandItem[];
  sheets: string[];
  classes: string;
  pictures: Map<string, Blob>;
  pieces: Map<string, PagePiece>;
}

export const scripts = new Map<FrameId, PageScript>();

export function tell(script: PageScript, message: ToStandIn): void {
  script.live?.sandbox.tell(message);
}

/** Input in what a script has added counts as a click in it, as a press on one of its buttons does. */
export function countPress({ live }: PageScript): void {
  if (live) send({ kind: 'press', slot: live.slot, button: '', host: hostState() });
}
