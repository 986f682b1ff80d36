// The chat's rows, as a card's script is shown them, and what becomes of them on its wish.
//
// Nothing is taken out of the page. Attributes say what is out of sight, so all comes back when they go.

import type { Row } from '../../frames/stand-in-envelope';
import { HOST_EVENTS } from '../../frames/tavern-helper-events';
import type { RowText } from '../../generated/protocol';
import { chatElement, context, onHostEvent } from '../api/context';
import { indexOf } from '../chat/messages';
import { formatForStandIn } from './formatter';
import { isStreaming, SLOT_ATTRIBUTE } from './streaming';

interface Known {
  key: number;
  version: number;
  /** Worked out when a script may read it. */
  html?: string | undefined;
  /** The tokens of the blocks that are apps to a script too. */
  tokens: string[];
  isStale: boolean;
}

/** No frame of a piece can load these, so the real ones stay. */
const MEDIA = 'img, video, audio';
const KEPT = 'data-ember-kept';

const known = new WeakMap<Element, Known>();
let lastKey = 0;

/** `onChange` also runs before apps hear of any event of the host's. */
export function watchRows(onChange: () => void, onNews: (name: string, text?: string) => void): void {
  const take = (records: MutationRecord[]): void => {
    let matters = false;
    for (const { target, type } of records) {
      const row = (target as Element).closest('.mes_text')?.closest('.mes');
      const state = row && known.get(row);
      // A stream writes thirty times a second, and its text is read when it has ended.
      matters ||= target === chatElement() || type === 'attributes' || state?.isStale === false;
      if (state) state.isStale = true;
      matters ||= Boolean(row && !isStreaming(indexOf(row)));
    }
    if (matters) onChange();
  };
  const observer = new MutationObserver(take);
  observer.observe(chatElement(), { subtree: true, childList: true, attributeFilter: ['mesid', 'is_system'] });
  const catchUp = (): void => {
    take(observer.takeRecords());
    onChange();
  };
  for (const name of Object.values(HOST_EVENTS)) context().eventSource.makeFirst(name, catchUp);
  onHostEvent('GENERATION_ENDED', () => setTimeout(catchUp));
  onHostEvent('MORE_MESSAGES_LOADED', () => onNews('more_messages_loaded'));
  onHostEvent('STREAM_TOKEN_RECEIVED', (text: string) => {
    const { streamingProcessor: stream } = context();
    if (stream?.type !== 'impersonate') onNews('stream_token_received', (stream?.continueMessage ?? '') + text);
  });
}

/** By their keys, in the page's order. */
export function rowElements(): Map<number, HTMLElement> {
  const elements = [...chatElement().querySelectorAll<HTMLElement>(':scope > .mes')];
  return new Map(elements.map((element) => [stateOf(element).key, element]));
}

export function readRows(withText: boolean): Row[] {
  const { chat } = context();
  return [...rowElements()].flatMap(([key, element]) => {
    const [index, state] = [indexOf(element), stateOf(element)];
    const message = chat[index];
    if (!message) return [];
    if (withText && state.isStale && !isBeingWritten(element)) readText(element, state);
    const row = { key, index, isUser: Boolean(message.is_user), isSystem: Boolean(message.is_system) };
    const text = withText && { name: String(message.name), html: state.html ?? '' };
    return { ...row, version: state.version, ...(text && { text }) };
  });
}

/** Whether a script that has redrawn this version of the row's text shows all of it. */
export function isCurrent(row: Element, version: number): boolean {
  const state = stateOf(row);
  return state.version === version && !state.isStale;
}

export function setRowHidden(row: Element, isHidden: boolean): void {
  row.toggleAttribute('data-ember-hidden', isHidden);
}

/** Of a text that is redrawn, the apps and pictures stay. */
export function setRowText(row: HTMLElement, fate: RowText): void {
  const { tokens } = stateOf(row);
  const parts = row.querySelectorAll(`.mes_text :is([${SLOT_ATTRIBUTE}], ${MEDIA})`);
  const real = [...parts].map((part) => part.getAttribute(SLOT_ATTRIBUTE));
  // A macro such as `{{random}}` gives a block another token each time, and it cannot be told which it is.
  const keepsAll = tokens.some((token) => !real.includes(token));
  for (const [at, part] of parts.entries())
    part.toggleAttribute(KEPT, fate === 'redrawn' && (keepsAll || !real[at] || tokens.includes(real[at])));
  if (fate === 'stays') delete row.dataset['emberText'];
  else row.dataset['emberText'] = fate;
}

export function placePiece(row: Element, piece: HTMLElement): void {
  row.querySelector('.mes_text')?.after(piece);
}

function stateOf(element: Element): Known {
  if (!known.has(element)) known.set(element, { key: ++lastKey, version: 0, tokens: [], isStale: true });
  return known.get(element) as Known;
}

function isBeingWritten(row: Element): boolean {
  return isStreaming(indexOf(row)) || row.querySelector('.edit_textarea') !== null;
}

function readText(row: Element, state: Known): void {
  const text = row.querySelector('.mes_text');
  const holder = document.createElement('template');
  // Scripts are written for the host's way of drawing bare markup, and not for Ember's.
  const hasBlocks = text?.querySelector(`[${SLOT_ATTRIBUTE}]`);
  holder.innerHTML = hasBlocks ? formatForStandIn(indexOf(row)) : (text?.innerHTML ?? '');
  const { content } = holder;
  state.tokens = [...content.querySelectorAll(`[${SLOT_ATTRIBUTE}]`)].map(
    (it) => it.getAttribute(SLOT_ATTRIBUTE) ?? '',
  );
  // The script's frame would ask for these files as its own.
  for (const media of content.querySelectorAll(MEDIA)) media.remove();
  const withoutFiles = (css: string): string => css.replace(/@import[^;]*;|url\((?!["']?(data:|#))[^)]*\)/gi, '');
  for (const style of content.querySelectorAll('style')) style.textContent = withoutFiles(style.textContent);
  for (const styled of content.querySelectorAll('[style*="url("]'))
    styled.setAttribute('style', withoutFiles(styled.getAttribute('style') ?? ''));
  state.version += Number(holder.innerHTML !== state.html);
  Object.assign(state, { html: holder.innerHTML, isStale: false });
}
