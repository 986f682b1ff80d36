// Says when the user is back at this tab, perhaps from another device.

/** Two screens can be on at once, so input after this long a pause counts too. */
const AWAY_MS = 15_000;

const listeners: (() => void)[] = [];
let usedAt = Date.now();

export function onReturn(listener: () => void): void {
  if (listeners.push(listener) > 1) return;
  document.addEventListener('visibilitychange', () => document.hidden || comeBack());
  addEventListener('online', comeBack);
  for (const name of ['focus', 'pointerdown', 'keydown', 'wheel'])
    addEventListener(name, noteUse, { capture: true, passive: true });
}

function noteUse(): void {
  if (Date.now() - usedAt > AWAY_MS) comeBack();
  usedAt = Date.now();
}

function comeBack(): void {
  usedAt = Date.now();
  listeners.forEach((listener) => listener());
}
