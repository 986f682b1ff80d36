// Tells the host what the script has made of its skeleton, each thing when it has changed.

import type { PageWish, WandItem } from '../../generated/protocol';
import { call } from '../channel';
import { log } from '../console';
import { floatingBoxes } from './floats';
import { isHidden, ownId, readPiece } from './pieces';
import { findShell, type Shell } from './shell';
import { isRow, type Skeleton } from './skeleton';

const WAND_ITEM = '.list-group-item, .interactable, a, button';
/** These say how an icon is drawn, and not which. */
const ICON_STYLE = /^fa-(solid|regular|brands|fw|lg|sm|xs|xl|\dx|spin)$/;

/** The newest go first. All of a long chat would pass the limit on calls. */
const PIECES_AT_ONCE = 30;

/** Taken before the broker's takes its place. */
const readFile = fetch.bind(window);

export class Wishes {
  readonly #skeleton: Skeleton;
  /** As last told, in JSON. */
  readonly #told = new Map([
    ['hide', '[]'],
    ['float', '[]'],
    ['wand', '[]'],
  ]);
  readonly #pictures = new Set<string>();
  readonly #pieces = new Map<string, string>();
  #sheets: string[] = [];
  #classes = '';
  #shell: Shell | undefined;

  constructor(skeleton: Skeleton) {
    this.#skeleton = skeleton;
  }

  /** `changed` says whether anything within an element has. Gives the places that have to wait. */
  tellAll(changed: (element: Element) => boolean): Element[] {
    this.#findShell();
    this.#skeleton.freeFixed();
    const { rows, chat } = this.#skeleton;
    const hidden = [...rows].flatMap(([key, { root }]) => (!chat.contains(root) || isHidden(root) ? key : []));
    if (this.#isNew('hide', hidden)) wish({ kind: 'hide', rows: hidden });
    const items = this.wandItems().map(describeItem);
    if (this.#isNew('wand', items)) wish({ kind: 'wand', items });
    this.tellFloats();

    const places = this.#skeleton.places();
    const names = new Set(places.map(({ name }) => name));
    for (const name of this.#pieces.keys())
      if (!names.has(name) && this.#pieces.delete(name)) wish({ kind: 'piece', place: name, piece: null });
    const due: PageWish[] = [];
    const waiting: Element[] = [];
    for (const place of places.reverse()) {
      const shell = place === this.#skeleton.dock ? this.#shell : undefined;
      if (!changed(place.root) && !(shell && changed(shell.root))) continue;
      if (isRow(place) && hidden.includes(place.row.key)) continue;
      if (due.length === PIECES_AT_ONCE) {
        waiting.push(place.root);
        continue;
      }
      const piece = readPiece(place, chat, shell);
      const json = JSON.stringify(piece);
      if (json === (this.#pieces.get(place.name) ?? 'null')) continue;
      this.#pieces.set(place.name, json);
      this.#tellPictures(json);
      due.push({ kind: 'piece', place: place.name, piece });
    }
    if (this.#pieces.size > 0) this.#tellStyles();
    due.forEach((each) => wish(each));
    return waiting;
  }

  /** Says whether they have changed. */
  tellFloats(): boolean {
    const boxes = floatingBoxes([...this.#skeleton.tops, ...(this.#shell ? [this.#shell.root] : [])]);
    const isNew = this.#isNew('float', boxes);
    if (isNew) wish({ kind: 'float', boxes });
    return isNew;
  }

  wandItems(): HTMLElement[] {
    const itemsIn = (holder: Element): Element[] =>
      [...holder.children].flatMap((child) =>
        child.querySelector('.list-group-item') || (!child.matches(WAND_ITEM) && child.querySelector(WAND_ITEM))
          ? itemsIn(child)
          : child,
      );
    return (itemsIn(this.#skeleton.wand) as HTMLElement[]).filter((item) => !isHidden(item) && labelOf(item));
  }

  #isNew(topic: string, value: unknown): boolean {
    const [before, json] = [this.#told.get(topic), JSON.stringify(value)];
    this.#told.set(topic, json);
    return before !== json;
  }

  #findShell(): void {
    const [before, shell] = [this.#shell, findShell(this.#skeleton)];
    this.#shell = shell;
    if (shell?.root === before?.root) return;
    before?.root.removeAttribute('data-ember-shell');
    shell?.root.setAttribute('data-ember-shell', '');
    if (shell && this.#isNew('shell', true)) wish({ kind: 'shell' });
  }

  #tellStyles(): void {
    const { tops, chat } = this.#skeleton;
    const isInPiece = (style: Element): boolean => [...tops, chat].some((top) => top.contains(style));
    const sheets = [...document.querySelectorAll('style')]
      .filter((style) => !isInPiece(style))
      .map(({ textContent, sheet }) => textContent || [...(sheet?.cssRules ?? [])].map((it) => it.cssText).join(''));
    // A shell's classes hide what it shows elsewhere.
    const classes = this.#shell ? '' : document.body.className;
    const news = sheets.map((css, at) => (css === this.#sheets[at] ? null : css));
    if (sheets.length === this.#sheets.length && news.every((css) => css === null) && classes === this.#classes) return;
    [this.#sheets, this.#classes] = [sheets, classes];
    for (const css of news) this.#tellPictures(css ?? '');
    wish({ kind: 'styles', sheets: news, classes });
  }

  /** An address of this frame's is good in no other. */
  #tellPictures(text: string): void {
    for (const [address] of text.matchAll(/blob:[^\s"')\\]+/g)) {
      if (this.#pictures.has(address)) continue;
      this.#pictures.add(address);
      readFile(address)
        .then(async (file) => wish({ kind: 'picture', address }, await file.blob()))
        // The script has let go of it, and shows nothing there either.
        .catch(() => undefined);
    }
  }
}

function wish(wish: PageWish, body?: Blob): void {
  call({ kind: 'pageWish', wish }, { body }).catch((error: Error) => log('warn', error.message));
}

function labelOf(item: HTMLElement): string {
  return item.textContent.trim() || item.title;
}

function describeItem(item: HTMLElement): WandItem {
  const classes = [item, ...item.querySelectorAll('[class*="fa-"]')].flatMap(({ classList }) => [...classList]);
  const icon = classes.find((name) => name.startsWith('fa-') && !ICON_STYLE.test(name)) ?? '';
  return { id: ownId(item), label: labelOf(item), icon };
}
