// What stands in a message in the place of a block.
//
// It lives in a shadow root, so that a message's own styles cannot restyle a request for
// permission, and so that other extensions do not take a failed app's source for a page to run.

import type { AppCard, Card, Choice, Command, SlotId } from '../generated/protocol';
import { hostState } from '../host/turns';
import { t } from '../host/widgets';
import { send } from '../runtime';
import { askPanel } from './ask';
import styles from './card.css';
import { button, h, iconButton, present } from './dom';
import { openInspector, repairAt } from './inspector';
import { sourceListing } from './source';
import sourceStyles from './source.css';
import { staticBox } from './static';
import { troublePanel } from './trouble';

const SIGNS = { expand: '\uf065', compress: '\uf066', restart: '\uf2f9', inspect: '\uf002' };

const sheet = new CSSStyleSheet();
sheet.replaceSync(styles + sourceStyles);

/** The last height of each block, so that drawing its message again moves nothing. */
const heights = new Map<string, number>();

export class CardView {
  title: string | null = null;
  fullScreen = false;
  readonly #slot: SlotId;
  readonly #token: string;
  readonly #root: ShadowRoot;
  readonly #stage = h('div', { class: 'stage' });
  readonly #bar = h('div', { class: 'bar' });
  readonly #ask = h('div', { 'aria-live': 'polite' });
  readonly #notes = h('div');
  readonly #app = h('div', { class: 'app' }, this.#stage, this.#ask, this.#notes, this.#bar);
  #card: AppCard | undefined;
  #onFullScreen: (() => void) | undefined;

  constructor({ id, token, element }: { id: SlotId; token: string; element: HTMLElement }) {
    this.#slot = id;
    this.#token = token;
    this.#root = element.shadowRoot ?? element.attachShadow({ mode: 'open' });
    this.#root.adoptedStyleSheets = [sheet];
    this.#setHeight(heights.get(token));
    // The host swipes on arrow keys, and sends the draft on some others.
    this.#app.addEventListener('keydown', (event) => {
      event.stopPropagation();
      if (event.key === 'Escape' && this.fullScreen) this.#toggleFullScreen();
    });
  }

  show(card: Card): void {
    switch (card.kind) {
      case 'app':
        return this.#showApp(card.app);
      case 'pending':
        return this.#root.replaceChildren(this.#stage);
      case 'static':
        return this.#root.replaceChildren(staticBox(card.html));
      case 'code':
        return this.#root.replaceChildren(h('div', { class: 'panel' }, h('p', {}, t`Shown as code: ${card.reason}`), sourceListing(card.source)));
    }
  }

  /** `height` is for an app that fills whatever room it gets. */
  mount(frame: HTMLIFrameElement, height: number | undefined, onFullScreen: () => void): void {
    this.#onFullScreen = onFullScreen;
    this.#setHeight(heights.get(this.#token) ?? height);
    this.#stage.replaceChildren(frame);
  }

  resize(height: number): void {
    if (this.fullScreen) return;
    if (this.#token) heights.set(this.#token, height);
    this.#setHeight(height);
  }

  /** The host may use the element again for something else, and a shadow root cannot be taken off. */
  dispose(): void {
    this.#root.adoptedStyleSheets = [];
    this.#root.replaceChildren(h('slot'));
  }

  #setHeight(height: number | undefined): void {
    if (height !== undefined) this.#stage.style.height = `${height}px`;
  }

  #showApp(card: AppCard): void {
    const before = this.#card;
    const hadFocus = this.#root.activeElement !== null;
    const changed = (part: (card: AppCard) => unknown): boolean => !before || JSON.stringify(part(before)) !== JSON.stringify(part(card));
    this.#card = card;
    this.title = card.title;
    if (this.#stage.parentNode !== this.#app) this.#app.prepend(this.#stage);
    if (!this.#app.isConnected) this.#root.replaceChildren(this.#app);
    this.#stage.hidden = !card.staged;
    if (!card.staged && this.fullScreen) this.#toggleFullScreen();

    if (changed(({ ask }) => ask)) {
      const { ask } = card;
      const answer = (choice: Choice): void => send({ kind: 'answer', slot: this.#slot, ask: ask?.number ?? 0, choice, host: hostState() });
      this.#ask.replaceChildren(...present([ask && askPanel(ask, answer)]));
      if (ask?.afterClick) this.#ask.firstElementChild?.scrollIntoView({ block: 'nearest' });
    }
    if (changed(({ trouble, drew }) => trouble && [trouble, drew])) {
      const run = (command: Command): void => this.#command(command);
      const repair = this.#token ? () => repairAt(this.#slot) : undefined;
      this.#notes.replaceChildren(...present([card.trouble && troublePanel(card.trouble, card.source ?? '', card.drew, run, repair)]));
    }
    if (changed(({ opened, staged, denied, trouble }) => [opened || trouble !== null, staged, denied, opened])) this.#drawBar(card);
    // The button that had the focus is gone; without this, Tab would start from the top of the page.
    if (hadFocus && !this.#root.activeElement) this.#app.querySelector<HTMLElement>('.panel[tabindex], .bar button')?.focus({ preventScroll: true });
  }

  #drawBar({ opened, staged, denied, title, trouble }: AppCard): void {
    // A preview has no token, and no bar.
    this.#bar.hidden = !this.#token;
    if (!opened && !trouble) return;
    const fullScreen = this.fullScreen ? iconButton(SIGNS.compress, t`Leave full screen`, () => this.#toggleFullScreen())
      : iconButton(SIGNS.expand, t`Full screen`, () => this.#toggleFullScreen());
    this.#bar.replaceChildren(
      ...present([
        h('span', { class: 'title' }, title),
        denied && button(t`Denied. Change…`, () => this.#command('review'), { class: 'link' }),
        iconButton(SIGNS.inspect, t`Inspect`, () => openInspector(this.#slot)),
        staged && iconButton(SIGNS.restart, t`Restart`, () => this.#command('restart')),
        staged && fullScreen,
      ]),
    );
  }

  #command(command: Command): void {
    send({ kind: 'command', slot: this.#slot, command });
  }

  /** The top layer, because moving the frame would reload it and phones lack the Fullscreen API. */
  #toggleFullScreen(): void {
    this.fullScreen = !this.fullScreen;
    this.#app.popover = this.fullScreen ? 'manual' : null;
    if (this.fullScreen) this.#app.showPopover();
    if (this.#card) this.#drawBar(this.#card);
    this.#bar.querySelector<HTMLElement>('button:last-child')?.focus();
    this.#onFullScreen?.();
  }
}
