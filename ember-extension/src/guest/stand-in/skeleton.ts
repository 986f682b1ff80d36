// The skeleton of SillyTavern's page, in the script's own document, and the rows of its chat.

import type { Row } from '../../frames/stand-in-envelope';
import { addComposer, watchSwipeArrows } from '../tavern-helper/composer';

/** A node as it was given to the script. */
export interface Given {
  id: number;
  parent: Node | null;
  /** Its attributes or its text. */
  looks: string;
}

/** A part of the skeleton whose additions are shown together. */
export interface Place {
  name: string;
  root: HTMLElement;
  given: Map<Node, Given>;
}

export interface RowPlace extends Place {
  row: Row;
  text: HTMLElement;
  /** The nodes of the message's text. */
  words: Map<Node, Given>;
  html: string | undefined;
}

const FIRST_WORD = 100;
const PAGE =
  '<div id="top-bar"></div><div id="sheld"><div id="chat"></div><div id="form_sheld"><div id="send_form">' +
  '<div id="qr--bar" class="flex-container"></div><div id="nonQRFormItems" class="flex-container">' +
  '<div id="leftSendForm" class="flex-container"></div><div id="rightSendForm" class="flex-container"></div>' +
  '</div></div></div></div><div id="extensionsMenu"></div>' +
  '<div id="rm_extensions_block"><div id="extensions_settings"></div><div id="extensions_settings2"></div></div>';
const ROW =
  '<div class="mesAvatarWrapper"><div class="avatar"></div></div><div class="mes_block"><div class="ch_name">' +
  '<span class="name_text"></span><div class="mes_buttons"><div class="extraMesButtons"></div></div></div>' +
  '<div class="mes_text"></div></div><div class="swipe_left"></div><div class="swipe_right"></div>';

export class Skeleton {
  readonly tops: HTMLElement[];
  readonly sheld: HTMLElement;
  readonly chat: HTMLElement;
  readonly form: HTMLElement;
  readonly wand: HTMLElement;
  readonly dock: Place;
  readonly settings: Place;
  readonly rows = new Map<number, RowPlace>();

  constructor() {
    const page = Object.assign(document.createElement('div'), { innerHTML: PAGE });
    const part = (id: string): HTMLElement => page.querySelector(`#${id}`) as HTMLElement;
    addComposer(part('nonQRFormItems'));
    this.tops = [...page.children] as HTMLElement[];
    for (const top of this.tops) top.inert = true;
    [this.sheld, this.chat, this.wand] = [part('sheld'), part('chat'), part('extensionsMenu')];
    this.form = part('send_form');
    this.dock = { name: 'dock', root: this.sheld, given: numbered(this.sheld, 1) };
    const settings = part('rm_extensions_block');
    this.settings = { name: 'settings', root: settings, given: numbered(settings, 1) };
  }

  /** A row that the script has removed stays away for as long as the host keeps its element. */
  showRows(rows: Row[]): void {
    const keys = new Set(rows.map(({ key }) => key));
    for (const [key, { root }] of this.rows) if (!keys.has(key) && this.rows.delete(key)) root.remove();
    let next: Element | null = null;
    for (const row of rows.toReversed()) {
      const known = this.rows.get(row.key);
      const place = known ?? this.#addRow(row);
      const { root } = place;
      const attributes = { mesid: row.index, is_user: row.isUser, is_system: row.isSystem, ch_name: row.text?.name };
      for (const [name, value] of Object.entries(attributes))
        if (value !== undefined && root.getAttribute(name) !== String(value)) root.setAttribute(name, String(value));
      root.classList.toggle('last_mes', row === rows.at(-1));
      if (row.text) setText(place, row.text);
      place.row = row;
      if (!known || (root.parentNode === this.chat && known.row.index !== row.index))
        this.chat.insertBefore(root, next);
      if (root.parentNode === this.chat) next = root;
    }
  }

  /** What is fixed to the window floats, also if the script has put it into the chat's column. */
  freeFixed(): void {
    const added = [...this.sheld.children, ...this.chat.children, ...this.form.children];
    for (const element of added.filter((each) => !this.dock.given.has(each) && !each.matches('.mes')))
      if (!element.contains(this.chat) && getComputedStyle(element).position === 'fixed') document.body.append(element);
  }

  places(): Place[] {
    return [this.dock, this.settings, ...this.rows.values()];
  }

  #addRow(row: Row): RowPlace {
    const root = Object.assign(document.createElement('div'), { className: 'mes', innerHTML: ROW });
    const text = root.querySelector('.mes_text') as HTMLElement;
    const given = numbered(root, 1);
    watchSwipeArrows(root);
    const place = { name: String(row.key), root, given, row, text, words: new Map(), html: undefined };
    this.rows.set(row.key, place);
    return place;
  }
}

export function isRow(place: Place): place is RowPlace {
  return 'row' in place;
}

export function looksOf(node: Node): string {
  if (!(node instanceof Element)) return node.nodeValue ?? '';
  return [...node.attributes].map(({ name, value }) => `${name}=${value}`).join(' ');
}

function setText(place: RowPlace, { name, html }: NonNullable<Row['text']>): void {
  const label = place.root.querySelector('.name_text');
  if (label) {
    label.textContent = name;
    // No piece shows it a second time.
    for (const node of label.childNodes) place.given.set(node, { id: 0, parent: label, looks: name });
  }
  place.text.innerHTML = place.html = html;
  place.words = numbered(place.text, FIRST_WORD);
  place.words.delete(place.text);
}

function numbered(root: Node, first: number): Map<Node, Given> {
  const given = new Map<Node, Given>();
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node: Node | null = root; node; node = walker.nextNode())
    given.set(node, { id: first + given.size, parent: node.parentNode, looks: looksOf(node) });
  return given;
}
