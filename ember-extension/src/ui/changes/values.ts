// The dialog in which the player corrects and locks the present's values.

import type { ValueRow } from '../../generated/protocol';
import { showDialog, t, toast, type Dialog } from '../../host/api/widgets';
import { correctValue, lockValue } from '../../host/chat/corrections';
import { causeOf } from '../../phrase';
import { hint } from '../controls';
import { button, h } from '../dom';
import { nameOf } from './turn';

/** A card can have thousands, and each is a field. */
const MOST_SHOWN = 300;

export class ValuesDialog {
  readonly #search = h('input', {
    type: 'search',
    class: 'text_pole',
    placeholder: t`Find a value`,
    'aria-label': t`Find a value`,
  });
  readonly #list = h('ul', { class: 'ember-values' });
  readonly #rest = hint();
  readonly #dialog: Dialog;
  #rows: ValueRow[] = [];
  /** A field lasts while its value does, so that what is being typed outlasts a change to another. */
  #fields = new Map<string, Field>();

  constructor(search: string, onClosed: () => void) {
    this.#search.value = search;
    this.#search.addEventListener('input', () => this.show(this.#rows));
    // With the focus in a field, a phone would cover the values with its keyboard.
    const title = h('h3', { tabindex: '-1', autofocus: '' }, t`The story's values`);
    const about = hint(t`A correction belongs to the latest message's swipe. The model cannot change a locked value.`);
    this.#dialog = showDialog(t`The story's values`, h('div', {}, title, about, this.#search, this.#list, this.#rest));
    void this.#dialog.closed.then(onClosed);
  }

  close(): void {
    this.#dialog.close();
  }

  show(rows: ValueRow[]): void {
    this.#rows = rows;
    const folded = (text: string): string => text.normalize('NFKC').toLowerCase().trim();
    const search = folded(this.#search.value);
    const found = rows.filter(({ names, text }) => folded(`${nameOf(names)} ${text}`).includes(search));
    const fields = new Map<string, Field>();
    for (const row of found.slice(0, MOST_SHOWN)) {
      const key = JSON.stringify([row.path, row.form]);
      const field = this.#fields.get(key) ?? new Field(row);
      field.show(row, search !== '');
      fields.set(key, field);
    }
    for (const [key, field] of this.#fields) if (!fields.has(key)) field.element.remove();
    [...fields.values()].forEach(({ element }, at) => {
      if (this.#list.children[at] !== element) this.#list.insertBefore(element, this.#list.children[at] ?? null);
    });
    this.#fields = fields;
    const more = found.length - fields.size;
    this.#rest.textContent = more > 0 ? t`${more} more. Search to see them.` : found.length > 0 ? '' : t`No values.`;
  }
}

class Field {
  readonly element = h('li');
  readonly #name = h('bdi');
  readonly #fault = h('p', { class: 'ember-reason', role: 'alert' });
  readonly #input: HTMLInputElement | HTMLTextAreaElement;
  readonly #lock: HTMLElement | undefined;
  #row: ValueRow;
  /** The player has typed something that has not been stored. */
  #isTyped = false;

  constructor(row: ValueRow) {
    this.#row = row;
    const { path, names, form, lock, isItem } = row;
    const name = nameOf(names);
    const holdsOthers = form === 'list' || form === 'group';
    this.#input =
      form === 'switch'
        ? h('input', { type: 'checkbox', 'aria-label': name })
        : h('textarea', {
            class: 'text_pole',
            rows: '1',
            enterkeyhint: 'done',
            'aria-label': holdsOthers ? t`Add to ${name}` : name,
            placeholder: holdsOthers ? t`Add…` : '',
          });
    this.#input.addEventListener('input', () => (this.#isTyped = form !== 'switch'));
    this.#input.addEventListener('change', () => void this.#store());
    this.#input.addEventListener('keydown', (event) => {
      const { key, shiftKey, isComposing } = event as KeyboardEvent;
      if (key !== 'Enter' || shiftKey || isComposing || form === 'switch') return;
      event.preventDefault();
      // The host would close the dialog.
      event.stopPropagation();
      void this.#store();
    });
    if (lock) this.#lock = icon('lock', t`Lock ${name}`, () => this.#attempt(lockValue(lock, !this.#row.isLocked)));
    const remove = (): unknown => this.#attempt(correctValue(lock ?? path, null));
    this.element.classList.toggle('ember-holder', holdsOthers);
    this.element.append(
      this.#name,
      this.#input,
      this.#lock ?? h('span'),
      isItem || names.length > 1 ? icon('xmark', t`Remove ${name}`, remove) : h('span'),
      this.#fault,
    );
  }

  /** Among the results of a search, it does not stand under its group. */
  show(row: ValueRow, isAlone: boolean): void {
    this.#row = row;
    this.#name.textContent = isAlone ? nameOf(row.names) : (row.names.at(-1) ?? '');
    this.element.style.setProperty('--ember-depth', String(isAlone ? 0 : row.names.length - 1));
    this.#lock?.setAttribute('aria-pressed', String(row.isLocked));
    this.#lock?.firstElementChild?.setAttribute('class', `fa-solid fa-${row.isLocked ? 'lock' : 'lock-open'}`);
    if (this.#input instanceof HTMLInputElement) this.#input.checked = row.text === 'true';
    else if (!this.#isTyped) this.#input.value = row.text;
  }

  async #store(): Promise<void> {
    const [{ path, form }, input] = [this.#row, this.#input];
    if (input instanceof HTMLInputElement) return void (await this.#attempt(correctValue(path, String(input.checked))));
    const [typed, holdsOthers] = [input.value, form === 'list' || form === 'group'];
    if (!this.#isTyped || (holdsOthers && typed.trim() === '')) return;
    this.#isTyped = false;
    const storing =
      form === 'group'
        ? correctValue([...path, typed.trim()], 'null')
        : correctValue(form === 'list' ? [...path, '-'] : path, JSON.stringify(holdsOthers ? typed.trim() : typed));
    const isStored = await this.#attempt(storing);
    // The card's schema may have made another value of it.
    if (isStored && !this.#isTyped) input.value = this.#row.text;
    if (!isStored && !this.#isTyped) [this.#isTyped, input.value] = [true, typed];
  }

  async #attempt(correction: Promise<void>): Promise<boolean> {
    try {
      await correction;
      this.#fault.textContent = '';
      return true;
    } catch (error) {
      this.#fault.textContent = t`It was not changed: ${causeOf(error)}`;
      if (!this.element.closest('dialog[open]:not([closing])')) toast('warning', this.#fault.textContent);
      if (this.#input instanceof HTMLInputElement) this.#input.checked = this.#row.text === 'true';
      return false;
    }
  }
}

function icon(sign: string, name: string, onClick: () => unknown): HTMLElement {
  const picture = h('i', { class: `fa-solid fa-${sign}`, 'aria-hidden': 'true' });
  return button(picture, ({ detail }) => detail > 1 || onClick(), {
    class: 'ember-icon',
    'aria-label': name,
    title: name,
  });
}
