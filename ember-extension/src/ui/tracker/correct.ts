// The small dialog in which the player corrects or locks one of the panel's values.

import { showDialog, t } from '../../host/api/widgets';
import { correctValue, lockValue } from '../../host/chat/corrections';
import { asTable } from '../../host/data/tables';
import { causeOf, Failure, phrase } from '../../phrase';
import { checkbox, menuButton } from '../controls';
import { h } from '../dom';
import { isUnderLock, type Item } from './sheet';

type Input = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** `group` has the people, if the item is one of them. */
export function openCorrection(item: Item, locks: string[][], group: unknown): void {
  const { field, path, value } = item;
  const wasLocked = isUnderLock(locks, path);
  const isPeople = field.kind === 'people';
  const [isPerson, isNewPerson] = [isPeople && path.length > 1, isPeople && path.length === 1];
  const input = isPeople ? nameInput(isPerson ? path.at(-1) : '') : inputFor(item);
  const [written, title] = [
    input.value,
    isNewPerson ? t`Add a person` : path.slice(path.length > 1 ? 1 : 0).join(' · '),
  ];
  Object.assign(input, { className: 'text_pole', ariaLabel: title, autofocus: true, dir: 'auto' });
  const status = h('p', { class: 'ember-reason', role: 'alert' });
  let isLocked = wasLocked;

  const attempt = (work: () => Promise<void>): void =>
    void work().then(
      () => dialog.close(),
      (error: unknown) => (status.textContent = t`That did not work: ${causeOf(error)}`),
    );
  const save = async (): Promise<void> => {
    const isChanged = input.value !== written;
    const target = isPeople && isChanged ? [field.name, input.value.trim()] : path;
    if (isChanged && !isPeople) await correctValue(path, JSON.stringify(valueIn(input, item)));
    if (isChanged && isPeople) {
      if (Object.hasOwn(asTable(group), input.value.trim())) throw new Failure(phrase`somebody has that name already`);
      await correctValue(target, JSON.stringify(isPerson ? value : {}));
      for (const lock of locks.filter((each) => isPerson && isUnderLock([path], each))) {
        await lockValue(lock, false);
        if (lock.length > path.length) await lockValue([...target, ...lock.slice(path.length)], true);
      }
      if (isPerson) await correctValue(path, null);
    }
    if (isLocked !== (wasLocked && target === path)) await lockValue(target, isLocked);
  };
  const primary = { class: 'menu_button ember-button ember-tracker-primary', type: 'submit' };
  const form = h(
    'form',
    { class: 'ember-tracker-form ember-tracker-correction' },
    h('h3', { dir: 'auto' }, title),
    field.kind === 'list' && h('p', { class: 'ember-hint' }, t`One to a line.`),
    input,
    !isNewPerson &&
      checkbox(t`Lock it, so that the model cannot change it`, isLocked, (checked) => (isLocked = checked)),
    h(
      'footer',
      {},
      status,
      isPerson && menuButton(t`Remove`, 'trash-can', () => attempt(() => correctValue(path, null))),
      menuButton(t`Cancel`, null, () => dialog.close()),
      menuButton(t`Save`, null, () => undefined, primary),
    ),
  );
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    attempt(save);
  });
  const dialog = showDialog(title, form);
}

function nameInput(name = ''): Input {
  return h('input', { type: 'text', value: name, required: '', pattern: '\\s*[^\\s$_].*', maxlength: '60' });
}

function inputFor({ field: { kind, min, max, options = [] }, value }: Item): Input {
  const text = [value].flat().join('\n');
  if (kind === 'list') return Object.assign(h('textarea', { rows: '6' }), { value: text });
  if (kind === 'text') return h('input', { type: 'text', value: text, maxlength: '500' });
  if (kind === 'choice')
    return Object.assign(h('select', {}, ...options.map((option) => h('option', {}, option))), { value: text });
  const limits = { min: String(min ?? ''), max: String(max ?? '') };
  return h('input', { type: 'number', step: 'any', required: '', value: text, ...limits });
}

function valueIn({ value }: Input, { field: { kind } }: Item): unknown {
  if (kind === 'list') return value.split('\n');
  return kind === 'number' || kind === 'meter' ? Number(value) : value;
}
