// Keeps a page that centres its content from pushing it out of the frame.
//
// Such a page was written for a larger window. What overflows a centring box does so on both
// sides, and nothing can scroll to what lies above or to the left of the page.

import { theme } from './look';

export function keepCentredInReach(parent: Element | null = document.body): void {
  if (!(parent instanceof HTMLElement)) return;
  for (const child of parent.children) {
    const { top, left, height } = child.getBoundingClientRect();
    const above = top + scrollY < -1 && parent.scrollHeight > parent.clientHeight;
    const beside = left + scrollX < -1 && parent.scrollWidth > parent.clientWidth;
    if ((above || beside) && /static|relative/.test(getComputedStyle(child).position)) makeRoom(parent, above);
    // A smaller box is a part of the design, such as a carousel, which may overflow on purpose.
    if (height >= theme.stage - 1) keepCentredInReach(child);
  }
}

function makeRoom(box: HTMLElement, taller: boolean): void {
  const style = getComputedStyle(box);
  for (const name of ['alignItems', 'alignContent', 'justifyContent', 'justifyItems'] as const) {
    if (style[name] !== 'center') continue;
    box.style[name] = 'safe center';
    if (taller && !parseFloat(style.minHeight)) box.style.minHeight = 'min-content';
  }
}
