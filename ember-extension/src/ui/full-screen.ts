// Which app has the whole window.

/** Who asked for it. */
export type FullScreenOwner = 'reader' | 'app';

interface Block {
  setFullScreen(owner: FullScreenOwner | undefined): void;
}

interface Shown {
  block: Block;
  owner: FullScreenOwner;
  /** Its code and its message, which stay the same when the message is drawn again. */
  place: string;
}

let shown: Shown | undefined;
/** The one that was taken away, for as long as the reader has done nothing else. */
let interrupted: Shown | undefined;

export function fullScreenBlock(): Block | undefined {
  return shown?.block;
}

export function fullScreenOwner(): FullScreenOwner | undefined {
  return shown?.owner;
}

/** Does nothing if no app is in full screen. */
export function leaveFullScreen(): void {
  shown?.block.setFullScreen(undefined);
}

export function noteFullScreen(now: Shown | undefined): void {
  shown = now;
  if (now) addEventListener('keydown', leaveOnEscape, true);
  else removeEventListener('keydown', leaveOnEscape, true);
}

/** The app's frame is going because of its own move, since the reader can reach nothing else. */
export function interruptFullScreen(): void {
  interrupted = shown;
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, forget, { capture: true, once: true });
  leaveFullScreen();
}

/** Gives full screen back to the same app in the same place. */
export function resumeFullScreen(block: Block, place: string): void {
  if (interrupted?.place !== place) return;
  if (!shown) block.setFullScreen(interrupted.owner);
  forget();
}

function forget(): void {
  interrupted = undefined;
}

/** Wherever in the page the focus is. The host would take the key as Stop, and a dialog above the app has first claim. */
function leaveOnEscape(event: KeyboardEvent): void {
  if (event.key !== 'Escape' || event.isComposing || document.querySelector('dialog:modal')) return;
  event.stopPropagation();
  leaveFullScreen();
}
