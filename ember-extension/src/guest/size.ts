// Tells the host how tall the app is.
//
// The frame's height follows the content, so content that follows the frame's height would
// grow for ever. Viewport units are therefore pinned to a fixed stage, and whatever still
// answers each resize by changing again is left at the height that it has.

import { mendContrast } from '../ui/contrast';
import { keepCentredInReach } from './centring';
import { boot, isWaiting, notify, on } from './channel';
import { theme } from './look';
import { popoverRoom } from './popovers';
import { pinViewportUnits } from './stage';

/** How long an app may stay empty before the reader is shown its source. */
const BLANK_AFTER_MS = 500;
/** A change this soon after a resize may be the resize's echo. */
const ECHO_WITHIN_MS = 120;
const MAX_ECHOES = 3;

const later = setTimeout.bind(window);

export function installSize(): void {
  let reported: number | undefined;
  let blankFrom = Infinity;
  let queued = false;
  let resized = { at: -Infinity, by: 0, height: innerHeight };
  let echoes = 0;

  const report = (): void => {
    queued = false;
    if (document.readyState === 'loading') return;
    if (boot.page.viewport && !boot.standIn) pinViewportUnits();
    if (!boot.standIn) keepCentredInReach();
    const height = contentHeight();
    const now = performance.now();
    if (height === reported) return;
    mendContrast(document, theme.color);
    if (height === 0 && (now < blankFrom || isWaiting())) {
      later(schedule, BLANK_AFTER_MS);
      return;
    }
    // An echo repeats the resize: the content is as far from fitting as it was before.
    const gap = height - innerHeight;
    const repeats = resized.by !== 0 && Math.abs(gap) >= Math.abs(resized.by) - 1 && gap * resized.by > 0;
    if (repeats && echoes >= MAX_ECHOES && Math.abs(gap - resized.by) <= Math.abs(resized.by) / 2 + 1) return;
    echoes = repeats && now - resized.at < ECHO_WITHIN_MS && followsFrame() ? echoes + 1 : 0;
    reported = height;
    notify({ kind: 'size', height });
  };
  // A timer and not an animation frame, which a frame that is off screen never gets.
  const schedule = (): void => {
    if (!queued) later(report, 30);
    queued = true;
  };

  on('theme', () => mendContrast(document, theme.color));
  const boxes = new ResizeObserver(schedule);
  boxes.observe(document.documentElement);
  new MutationObserver(schedule).observe(document, {
    subtree: true,
    childList: true,
    attributes: true,
    characterData: true,
  });
  addEventListener('resize', () => {
    resized = { at: performance.now(), by: innerHeight - resized.height, height: innerHeight };
    schedule();
  });
  for (const type of ['load', 'transitionend', 'animationend']) document.addEventListener(type, schedule, true);
  // Pop-ups without a script open and close with no change to the document.
  for (const type of ['toggle', 'change', 'hashchange', 'focusin', 'focusout', 'pointerover', 'pointerout']) {
    addEventListener(type, schedule, true);
  }
  addEventListener('load', () => {
    blankFrom = performance.now() + BLANK_AFTER_MS;
    later(() => {
      report();
      notify({ kind: 'started' });
    });
  });
}

/** Rules out an ordinary animation, which also changes right after each resize. */
function followsFrame(): boolean {
  return !document.getAnimations().some(({ effect }) => {
    return effect instanceof KeyframeEffect && effect.getComputedTiming().endTime !== Infinity;
  });
}

function contentHeight(): number {
  // Such a frame lies over the chat, and takes no room.
  if (boot.standIn) return 0;
  const html = document.documentElement;
  const flow = Math.ceil(html.getBoundingClientRect().height);
  const body = document.body as HTMLElement | null;
  if (!body) return flow;
  let height = flow;
  // The scroll height never falls below the frame's, so it says nothing once things fit.
  if (html.scrollHeight > flow && (html.scrollHeight > innerHeight || innerHeight > flow)) {
    height = Math.max(flow, lowestEdge(body));
  } else if (flow === 0) {
    height = lowestEdge(body);
  }
  return Math.max(height, hasModal() ? theme.stage : 0, popoverRoom());
}

/** A dialog over the whole frame adds nothing to the flow, and would be cut off by a low one. */
function hasModal(): boolean {
  let element = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  for (; element instanceof Element; element = element.parentElement) {
    const covers = element.matches(':modal') || element.clientHeight >= innerHeight;
    if (covers && getComputedStyle(element).position === 'fixed')
      return element.checkVisibility({ checkOpacity: true }) && element.textContent.trim() !== '';
  }
  return false;
}

/** The bottom of whatever has left the flow. Something fixed asks for the whole stage. */
function lowestEdge(parent: Element): number {
  let lowest = 0;
  for (const element of parent.children) {
    const style = getComputedStyle(element);
    if (style.display === 'none') continue;
    const box = element.getBoundingClientRect();
    const shown = box.width > 0 && style.visibility !== 'hidden' && style.opacity !== '0';
    if (style.position === 'fixed') {
      const alone = document.documentElement.offsetHeight < 24;
      const covers = box.height >= innerHeight && element.childElementCount > 0 && style.pointerEvents !== 'none';
      if (shown && (alone || covers)) lowest = Math.max(lowest, theme.stage);
      continue;
    }
    if (shown && style.position === 'absolute' && document.documentElement.offsetHeight < 24) {
      lowest = Math.max(lowest, box.height >= innerHeight || box.top < 0 ? theme.stage : 0);
    }
    // Snow and sparks drift out of the app on purpose.
    if (style.position === 'absolute' && style.animationIterationCount.includes('infinite')) continue;
    if (shown && box.height > 0) lowest = Math.max(lowest, Math.ceil(box.bottom + scrollY));
    if (style.overflowY === 'visible') lowest = Math.max(lowest, lowestEdge(element));
  }
  return lowest;
}
