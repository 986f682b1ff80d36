// Shows a request where no message can cover or disguise it, and takes an answer only there.
//
// A message's style sheet can reach every element of the page, so no z-index is safe from it.
// Only the browser's top layer is, but that neither scrolls with the chat nor stays under
// SillyTavern's drawers. So a request has two homes. While the chat moves, or something of
// SillyTavern's is over it, it lies in its card and takes no answer. At rest it is lifted into
// the top layer, at the same place, and its buttons work once it has been there for a moment.
//
// That moment also keeps a click out of the apps. Chromium sends a click to the frame that it
// last painted at that point, so a button is not really there until it has been painted.

import { readerAppearance } from '../host/page/appearance';
import { h } from './dom';
import { noteRequest } from './floats';
import { fitsVertically, isSameBox, isUnderHostInterface, overlap, placeOver, visibleBox } from './request-geometry';
import { suspendRootEffects } from './root-effects';

/** Nothing tells us when a drawer opens or a neighbour grows, so a request on screen looks this often. */
const LOOK_EVERY_MS = 100;
/** A finger that was already on its way must not answer a request that has only just come. */
const ARMING_MS = 300;
/** Nor may it land in an app that has taken the request's place. */
const SHIELD_MS = 500;
/** A longer request scrolls inside, so that all of it can be in view at once. */
const MAX_SHARE_OF_AREA = 0.85;
const MIN_HEIGHT_LIMIT_PX = 180;

/** `away` is not wholly in view, `waiting` is in view and not yet safe to answer. */
type Phase = 'away' | 'waiting' | 'armed';

const lifted = new Set<HTMLElement>();

export class RequestView {
  /** Stays in the card's flow, and keeps the request's room while that is lifted. */
  readonly element: HTMLElement;
  readonly #panel: HTMLElement;
  readonly #region: () => Element | undefined;
  readonly #listeners = new AbortController();
  readonly #onScreen = new IntersectionObserver((entries) =>
    this.#setOnScreen(entries.at(-1)?.isIntersecting ?? false),
  );
  #phase: Phase = 'waiting';
  #timer: number | undefined;
  #lift: { place: DOMRect; at: number } | undefined;
  #lastPlace = new DOMRect();
  #restoreRoot: (() => void) | undefined;
  #scrolled = false;
  #pressed = false;

  /** `region` gives the element that the request must stay inside, or nothing while it must not show. */
  constructor(panel: HTMLElement, region: () => Element | undefined) {
    this.#panel = panel;
    this.#region = region;
    this.element = h('div', { class: 'request' }, panel);
    this.#dress();
    this.#setPhase('waiting');
    this.#onScreen.observe(this.element);

    const options = { capture: true, signal: this.#listeners.signal };
    panel.addEventListener('click', (event) => this.#guardClick(event), options);
    panel.addEventListener('pointerdown', () => (this.#pressed = true), options);
    for (const name of ['pointerup', 'pointercancel', 'blur'])
      addEventListener(name, (event) => this.#release(event), options);
    // These are how a message gets a popover or a picker of its own into the top layer, above ours.
    for (const name of ['toggle', 'pointerup', 'keyup'])
      addEventListener(name, (event) => this.#stayOnTop(event), options);
    addEventListener('scroll', () => this.#onScroll(), options);
    this.#passScrollingOn(panel);
  }

  reveal(): void {
    this.element.scrollIntoView({ block: 'nearest' });
  }

  /** Puts the request back in its card. It is lifted again, above all else, when it is at rest. */
  lower(): void {
    if (!this.#lift) return;
    if (this.#phase === 'armed') this.#shieldButtons();
    this.#lift = undefined;
    lifted.delete(this.#panel);
    this.#panel.popover = null;
    Object.assign(this.#panel.style, { left: '', top: '', width: '', zoom: '' });
    this.element.style.height = '';
    this.#setPhase('waiting');
  }

  remove(): void {
    this.#setOnScreen(false);
    this.#onScreen.disconnect();
    this.#listeners.abort();
    this.element.remove();
  }

  #setOnScreen(onScreen: boolean): void {
    noteRequest(this, onScreen);
    clearInterval(this.#timer);
    this.#timer = undefined;
    if (!onScreen) {
      this.#restoreRoot?.();
      this.#restoreRoot = undefined;
      this.lower();
      return this.#setPhase('away');
    }
    let frame = 0;
    // In a frame, so that time in which the page painted nothing arms nothing.
    this.#timer = setInterval(() => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => this.#timer !== undefined && this.#look());
    }, LOOK_EVERY_MS);
    this.#look();
  }

  #look(): void {
    // A button must not leave between a press and its release.
    if (this.#pressed && this.#lift) return;
    this.#restoreRoot ??= suspendRootEffects();
    const region = this.#region();
    this.#dress(region);
    const place = this.element.getBoundingClientRect();
    const atRest = isSameBox(place, this.#lastPlace);
    const scrolled = this.#scrolled;
    this.#lastPlace = place;
    this.#scrolled = false;

    if (
      !region ||
      !this.element.checkVisibility({ visibilityProperty: true }) ||
      !fitsVertically(place, visibleBox(region))
    ) {
      this.lower();
      return this.#setPhase('away');
    }
    // It follows a change of layout only once that is over, so that a restless app cannot keep it from being answered.
    const displaced = this.#lift && atRest && !isSameBox(place, this.#lift.place);
    const covered = isUnderHostInterface(place, region);
    if (displaced || covered || !this.#isIntact()) this.lower();
    if (!this.#lift && !covered && !scrolled) this.#raise(place, visibleBox(region));
    this.#setPhase(this.#lift && performance.now() - this.#lift.at >= ARMING_MS ? 'armed' : 'waiting');
  }

  #raise(place: DOMRect, area: DOMRect): void {
    const panel = this.#panel;
    this.element.style.height = getComputedStyle(this.element).height;
    panel.popover = 'manual';
    panel.showPopover();
    panel.style.zoom = String(1 / zoomOf(this.element));
    placeOver(panel, place, area);
    this.#lift = { place, at: performance.now() };
    // A message can lay one of its apps over another, and one request must not lend its words to a second.
    const box = panel.getBoundingClientRect();
    if ([...lifted].some((other) => overlap(box, other.getBoundingClientRect()))) this.lower();
    else lifted.add(panel);
  }

  /** Moving a message closes its popovers, and zoom is the one style that reaches into the top layer. */
  #isIntact(): boolean {
    return this.#panel.matches(':popover-open') && Math.abs(zoomOf(this.#panel) - 1) < 0.01;
  }

  #onScroll(): void {
    const region = this.#timer === undefined ? undefined : this.#region();
    const place = region && this.element.getBoundingClientRect();
    if (!place || isSameBox(place, this.#lift?.place ?? this.#lastPlace) || (this.#pressed && this.#lift)) return;
    this.#scrolled = true;
    this.lower();
    this.#setPhase(fitsVertically(place, visibleBox(region)) ? 'waiting' : 'away');
  }

  #release({ type, target }: Event): void {
    // The click comes after this event, and must still find the button.
    if (type !== 'blur' || target === window) setTimeout(() => (this.#pressed = false));
  }

  #stayOnTop(event: Event): void {
    if (event.composedPath().includes(this.#panel) || !this.#isIntact()) return;
    this.#panel.hidePopover();
    this.#panel.showPopover();
  }

  #guardClick(event: Event): void {
    if (this.#phase === 'armed' && this.#isIntact()) return;
    event.stopPropagation();
    if (this.#phase === 'away') this.reveal();
  }

  #setPhase(phase: Phase): void {
    this.#phase = phase;
    if (this.#panel.dataset['phase'] === phase) return;
    this.#panel.dataset['phase'] = phase;
    // `disabled` would take the keyboard's focus away. A request that is away does answer a press: it comes into view.
    for (const button of this.#panel.querySelectorAll('button'))
      button.setAttribute('aria-disabled', String(phase === 'waiting'));
  }

  #dress(region?: Element): void {
    const { style } = this.#panel;
    const { ink, ground, accent, fontSize } = readerAppearance();
    style.setProperty('--ink', ink);
    style.setProperty('--ground', ground);
    style.setProperty('--accent', accent);
    style.fontSize = fontSize;
    if (region) style.maxHeight = `${Math.max(visibleBox(region).height * MAX_SHARE_OF_AREA, MIN_HEIGHT_LIMIT_PX)}px`;
  }

  #shieldButtons(): void {
    if (!this.element.isConnected) return;
    const zoom = zoomOf(this.element);
    const root = this.element.getRootNode();
    for (const button of this.#panel.querySelectorAll('button')) {
      const { left, top, width, height } = button.getBoundingClientRect();
      const style = `zoom: ${1 / zoom}; left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
      const shield = root.appendChild(h('div', { class: 'shield', popover: 'manual', style }));
      shield.showPopover();
      this.#passScrollingOn(shield);
      setTimeout(() => shield.remove(), SHIELD_MS);
    }
  }

  /** The browser does not pass a wheel or a drag from the top layer on to the chat. */
  #passScrollingOn(element: HTMLElement): void {
    const isStuck = (): boolean => element.matches(':popover-open') && element.scrollHeight <= element.clientHeight;
    const scroll = (event: Event, by: number): void => {
      event.preventDefault();
      this.#pressed = false;
      this.#region()?.scrollBy(0, by);
    };
    const active = { passive: false };
    element.addEventListener('wheel', (event) => isStuck() && !event.ctrlKey && scroll(event, event.deltaY), active);
    let fingerAt: number | undefined;
    element.addEventListener(
      'touchstart',
      ({ touches }) => (fingerAt = isStuck() && touches.length === 1 ? touches[0]?.clientY : undefined),
      { passive: true },
    );
    element.addEventListener(
      'touchmove',
      (event) => {
        const y = event.touches[0]?.clientY;
        // A tap is never quite still.
        if (fingerAt === undefined || y === undefined || (this.#pressed && Math.abs(fingerAt - y) < 10)) return;
        scroll(event, fingerAt - y);
        fingerAt = y;
      },
      active,
    );
  }
}

function zoomOf(element: Element): number {
  return 'currentCSSZoom' in element ? element.currentCSSZoom : 1;
}
