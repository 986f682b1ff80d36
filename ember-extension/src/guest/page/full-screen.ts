// The Fullscreen API, on top of Ember's own full screen.

import { askForFullScreen, on, reportEscape } from '../channel';
import { rulesOf } from '../network/css';

const MARK = 'data-ember-fullscreen';
/** The layer undoes a popover's look, and gives way to any rule of the author's. */
const STYLE = `@layer{[${MARK}][popover]{border:0;padding:0;color:inherit;background:none}[${MARK}]::backdrop{background:#000}}
[${MARK}][popover]{position:fixed!important;inset:0!important;margin:0!important;box-sizing:border-box!important;
width:100%!important;height:100%!important;max-width:none!important;max-height:none!important;transform:none!important}`;

let shown: Element | null = null;
/** The calls that wait for the host's word on whether the app is in full screen. */
const waiting: ((isOn: boolean) => void)[] = [];

export function installFullScreen(): void {
  on('fullScreen', ({ isOn }) => {
    if (!isOn) show(null);
    for (const resume of waiting.splice(0)) resume(isOn);
  });
  Object.assign(Element.prototype, { requestFullscreen, webkitRequestFullscreen: requestFullscreen });
  Object.assign(Document.prototype, { exitFullscreen, webkitExitFullscreen: exitFullscreen });
  const element = { configurable: true, get: () => shown };
  const enabled = { configurable: true, get: () => true };
  Object.defineProperties(Document.prototype, {
    fullscreenElement: element,
    webkitFullscreenElement: element,
    fullscreenEnabled: enabled,
    webkitFullscreenEnabled: enabled,
  });
}

function hostAnswer(): Promise<boolean> {
  return new Promise((resolve) => waiting.push(resolve));
}

async function requestFullscreen(this: Element): Promise<void> {
  askForFullScreen();
  if (!(await hostAnswer())) throw new TypeError('Full screen needs a click or key press inside the app.');
  show(this);
}

async function exitFullscreen(): Promise<void> {
  reportEscape();
  await hostAnswer();
}

function show(element: Element | null): void {
  const before = shown;
  if (element === before) return;
  shown = element;
  before?.removeAttribute(MARK);
  if (isPart(before)) before.popover = null;
  if (element) adaptStyles();
  element?.setAttribute(MARK, '');
  if (isPart(element) && element.isConnected) Object.assign(element, { popover: 'manual' }).showPopover();
  const target = element ?? (before?.isConnected ? before : document);
  target.dispatchEvent(new Event('fullscreenchange', { bubbles: true, composed: true }));
}

/** The whole page fills the frame already. A part of it goes into the top layer. */
function isPart(element: Element | null): element is HTMLElement {
  return element instanceof HTMLElement && element !== document.documentElement && element !== document.body;
}

let ownSheet: CSSStyleSheet | undefined;

function adaptStyles(): void {
  if (!ownSheet) {
    ownSheet = new CSSStyleSheet();
    ownSheet.replaceSync(STYLE);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, ownSheet];
  }
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) {
    if (sheet.href !== null) continue;
    for (const rule of rulesOf(sheet)) {
      if (!(rule instanceof CSSStyleRule)) continue;
      const selector = rule.selectorText.replace(/(?<!\\):(fullscreen|-webkit-full-screen)(?![\w-])/g, `[${MARK}]`);
      if (selector !== rule.selectorText) rule.selectorText = selector;
    }
  }
}
