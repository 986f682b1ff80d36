// What stands in a message in the place of a block.

import type { AppView, BlockView, Choice, Command, ConsentRequest, Note, SlotId } from '../generated/protocol';
import { hostState } from '../host/chat/busy';
import { indexOf } from '../host/chat/messages';
import { chatColumn } from '../host/page/card-places';
import { chatElement } from '../host/api/context';
import { t } from '../host/api/widgets';
import { send } from '../runtime';
import { requestPanel } from './request-words';
import { blockRoot } from './block-root';
import { h, iconButton, present } from './dom';
import {
  fullScreenBlock,
  interruptFullScreen,
  leaveFullScreen,
  noteFullScreen,
  resumeFullScreen,
  type FullScreenOwner,
} from './full-screen';
import { deniedNote, noteForbiddenPictures, notePanel } from './note';
import { panelRegion, setFolded } from './panel';
import { RequestView } from './request-view';
import { sourceListing } from './source';
import { showStatic } from './static';
import { troublePanel } from './trouble';

const SIGNS = {
  expand: '\uf065',
  compress: '\uf066',
  restart: '\uf2f9',
  inspect: '\uf002',
  pin: '\uf08d',
  unpin: '\uf00d',
};
/** How long an app's buttons stay after a tap, or after the mouse has come to rest. */
const BAR_MS = 4000;

/** The last height of each block, so that drawing its message again moves nothing. */
const heights = new Map<string, number>();

let pointedAt: { app: HTMLElement; timer: number } | undefined;

/** What the buttons under an app open. */
let actions: Record<'inspect' | 'repair', (slot: SlotId) => void>;

export function setBlockActions(given: typeof actions): void {
  actions = given;
}

export class BlockElement {
  title: string | null = null;
  readonly #slot: SlotId;
  readonly #token: string;
  readonly #root: ShadowRoot;
  /** `message`, `review`, or in the panel `script` or `pinned`. */
  readonly #place: string;
  readonly #stage = h('div', { class: 'stage' });
  readonly #bar = h('div', { class: 'bar' });
  readonly #requestPlace = h('div', { class: 'request-place', 'aria-live': 'polite' });
  readonly #denied = h('div');
  readonly #note = h('div');
  readonly #trouble = h('div');
  readonly #app = h(
    'div',
    { class: 'app' },
    this.#stage,
    this.#requestPlace,
    this.#note,
    this.#denied,
    this.#trouble,
    this.#bar,
  );
  #view: AppView | undefined;
  #request: RequestView | undefined;
  #onFullScreen: (() => void) | undefined;

  constructor({ id, token, element }: { id: SlotId; token: string; element: HTMLElement }) {
    this.#slot = id;
    this.#token = token;
    this.#root = blockRoot(element);
    this.#place = 'emberReview' in element.dataset ? 'review' : (element.dataset['emberPanelPart'] ?? 'message');
    this.#setHeight(heights.get(token));
    // The host swipes on arrow keys, and sends the draft on some others.
    this.#app.addEventListener('keydown', (event) => event.stopPropagation());
  }

  get #isCardPart(): boolean {
    return this.#place === 'review' || this.#place === 'script';
  }

  get #isInPanel(): boolean {
    return this.#place === 'script' || this.#place === 'pinned';
  }

  get fullScreen(): boolean {
    return fullScreenBlock() === this;
  }

  get #codeAndMessage(): string {
    return `${this.#token} ${indexOf(this.#root.host)}`;
  }

  show(view: BlockView): void {
    if (view.kind !== 'app') this.close();
    switch (view.kind) {
      case 'app':
        return this.#showApp(view.app);
      case 'pending':
        return this.#root.replaceChildren(this.#stage);
      case 'static':
        showStatic(this.#root, view.html);
        return noteForbiddenPictures(this.#root, view.lacksPictures);
      case 'code':
        return this.#root.replaceChildren(
          h('div', { class: 'panel' }, h('p', {}, t`Shown as code: ${view.reason}`), sourceListing(view.source)),
        );
    }
  }

  /** `height` is for an app that fills whatever room it gets. */
  mount(frame: HTMLIFrameElement, height: number | undefined, onFullScreen: () => void): void {
    this.#onFullScreen = onFullScreen;
    this.#setHeight(heights.get(this.#token) ?? height);
    this.#stage.replaceChildren(frame);
    resumeFullScreen(this, this.#codeAndMessage);
  }

  resize(height: number): void {
    if (this.fullScreen) return;
    if (this.#token) heights.set(this.#token, height);
    this.#setHeight(height);
  }

  showBarBriefly(): void {
    clearTimeout(pointedAt?.timer);
    pointedAt?.app.classList.remove('pointed-at');
    this.#app.classList.add('pointed-at');
    pointedAt = { app: this.#app, timer: setTimeout(() => this.#app.classList.remove('pointed-at'), BAR_MS) };
  }

  /** If the app is in view and waits for a click to get its keys. Says whether it did. */
  pointOutClick(): boolean {
    const { top, bottom } = this.#stage.getBoundingClientRect();
    if (this.#view?.note?.kind !== 'needsClick' || bottom <= 0 || top > innerHeight) return false;
    this.#note.firstElementChild?.classList.add('urgent');
    this.#note.scrollIntoView({ block: 'nearest' });
    return true;
  }

  /** The top layer, because moving the frame would reload it and phones lack the Fullscreen API. */
  setFullScreen(owner: FullScreenOwner | undefined): void {
    const on = owner !== undefined;
    if (on === this.fullScreen) return;
    if (on) leaveFullScreen();
    this.#request?.lower();
    // The block's room is kept, so that the chat is where it was when the reader comes back.
    const { style, offsetHeight } = this.#root.host as HTMLElement;
    style.minHeight = on ? `${offsetHeight}px` : '';
    this.#root.host.toggleAttribute('data-ember-full-screen', on);
    noteFullScreen(owner && { block: this, owner, place: this.#codeAndMessage });
    this.#app.popover = on ? 'manual' : null;
    if (on) this.#app.showPopover();
    if (this.#view) this.#drawBar(this.#view);
    this.#bar.querySelector<HTMLElement>('button:last-child')?.focus({ preventScroll: true });
    this.#onFullScreen?.();
  }

  close(): void {
    if (this.fullScreen) interruptFullScreen();
    this.#showRequest(null);
    this.#view = undefined;
  }

  #showRequest(request: ConsentRequest | null): void {
    this.#request?.remove();
    this.#request = undefined;
    if (!request) return;
    const answer = (choice: Choice): void =>
      send({ kind: 'answer', slot: this.#slot, request: request.number, choice, host: hostState() });
    this.#request = new RequestView(requestPanel(request, answer), () => this.#requestRegion());
    this.#requestPlace.append(this.#request.element);
    if (request.afterClick || this.#isInPanel) this.#request.reveal();
  }

  #showNote(note: Note | null): void {
    this.#note.replaceChildren(...present([note && notePanel(note, () => this.#command('retryReply'))]));
    // It answers something that the reader has just pressed here.
    if (note && note.kind !== 'needsClick' && this.#root.activeElement) this.#note.scrollIntoView({ block: 'nearest' });
  }

  #requestRegion(): Element | undefined {
    // A preview is in a dialog, which is above any app in full screen.
    if (!this.#token) return this.#root.host.closest('dialog') ?? undefined;
    if (fullScreenBlock()) return this.fullScreen ? this.#app : undefined;
    if (this.#isInPanel) return panelRegion();
    return this.#place === 'review' ? chatColumn() : chatElement();
  }

  #setHeight(height: number | undefined): void {
    if (height !== undefined) this.#stage.style.height = `${height}px`;
  }

  #showApp(view: AppView): void {
    const before = this.#view;
    const hadFocus = this.#root.activeElement !== null;
    const changed = (part: (view: AppView) => unknown): boolean =>
      !before || JSON.stringify(part(before)) !== JSON.stringify(part(view));
    this.#view = view;
    this.title = view.title;
    // The app takes over the room of its still picture.
    if (this.#root.querySelector('.static')) this.#setHeight((this.#root.host as HTMLElement).offsetHeight);
    if (this.#stage.parentNode !== this.#app) this.#app.prepend(this.#stage);
    if (!this.#app.isConnected) this.#root.replaceChildren(this.#app);
    this.#stage.hidden = !view.staged;
    if (!view.staged) this.setFullScreen(undefined);

    if (changed(({ request }) => request)) this.#showRequest(view.request);
    if (changed(({ note }) => note)) this.#showNote(view.note);
    if (changed(({ trouble, drew, cardFault }) => trouble && [trouble, drew, cardFault])) {
      const run = (command: Command): void => this.#command(command);
      const repair = this.#token && !this.#isCardPart ? () => actions.repair(this.#slot) : undefined;
      this.#trouble.replaceChildren(
        ...present([
          view.trouble && troublePanel(view.trouble, { ...view, drew: view.drew || this.#isCardPart }, run, repair),
        ]),
      );
    }
    if (changed(({ denied }) => denied)) {
      this.#denied.replaceChildren(...present([view.denied && deniedNote(view.denied, () => this.#command('review'))]));
    }
    if (changed(({ opened, staged, trouble }) => [trouble !== null, staged, opened])) this.#drawBar(view);
    // The button that had the focus is gone; without this, Tab would start from the top of the page.
    if (hadFocus && !this.#root.activeElement)
      this.#app.querySelector<HTMLElement>('.panel[tabindex], .bar button')?.focus({ preventScroll: true });
  }

  #drawBar({ opened, staged, pinned, title, trouble }: AppView): void {
    // A preview has no token, and no bar.
    this.#bar.hidden = !this.#token || this.#place === 'review';
    this.#app.classList.toggle('floats', this.#place === 'message' && staged);
    if (!opened && !trouble) return;
    const fullScreen = this.fullScreen
      ? iconButton(SIGNS.compress, t`Leave full screen`, leaveFullScreen)
      : iconButton(SIGNS.expand, t`Full screen`, () => this.setFullScreen('reader'));
    this.#bar.replaceChildren(
      ...present([
        h('span', { class: 'title' }, title),
        iconButton(SIGNS.inspect, t`Inspect`, () => actions.inspect(this.#slot)),
        staged && iconButton(SIGNS.restart, t`Restart`, () => this.#command('restart')),
        (pinned || (staged && this.#place === 'message')) &&
          iconButton(pinned ? SIGNS.unpin : SIGNS.pin, pinned ? t`Unpin` : t`Pin to the panel`, () => {
            this.#command('togglePin');
            setFolded(false);
          }),
        staged && fullScreen,
      ]),
    );
  }

  #command(command: Command): void {
    send({ kind: 'command', slot: this.#slot, command, host: hostState() });
  }
}
