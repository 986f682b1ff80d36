// The form's list of fields. Each is one line that opens to its details, and changes its field in place.

import type { TrackerField, TrackerKind } from '../../generated/protocol';
import { t } from '../../host/api/widgets';
import { actions, menuButton } from '../controls';
import { h, present, type Child } from '../dom';
import { KIND_ICONS, kindWords, optionsIn } from './sets';

export function fieldList(fields: TrackerField[], isInGroup = false): HTMLElement {
  const list = h('div', { class: 'ember-tracker-fields' });
  const rows = new WeakMap<TrackerField, HTMLDetailsElement>();
  const rowOf = (field: TrackerField): HTMLDetailsElement => {
    const rearrange = (to?: number): void => {
      const from = fields.indexOf(field);
      fields.splice(from, 1);
      if (to !== undefined) fields.splice(Math.max(from + to, 0), 0, field);
      const focused = document.activeElement as HTMLElement | null;
      draw();
      (focused?.isConnected ? focused : add).focus();
    };
    const row = rows.get(field) ?? fieldRow(field, isInGroup, rearrange);
    rows.set(field, row);
    return row;
  };
  const add = menuButton(isInGroup ? t`Add a field for each person` : t`Add a field`, 'plus', () => {
    const field: TrackerField = { name: '', kind: 'meter' };
    fields.push(field);
    draw();
    rowOf(field).open = true;
    rowOf(field).querySelector('input')?.focus();
  });
  const draw = (): void => list.replaceChildren(...fields.map(rowOf), actions(add));
  draw();
  return list;
}

/** `rearrange` moves it by so many places, or else removes it. */
function fieldRow(field: TrackerField, isInGroup: boolean, rearrange: (by?: number) => void): HTMLDetailsElement {
  const [summary, ofKind] = [h('summary'), h('div', { class: 'ember-tracker-inputs' })];
  const kinds = Object.entries(kindWords()).filter(([kind]) => !isInGroup || kind !== 'people');
  const kind = h('select', { class: 'text_pole' }, ...kinds.map(([value, words]) => h('option', { value }, words)));
  kind.value = field.kind;
  kind.addEventListener('change', () => {
    field.kind = kind.value as TrackerKind;
    delete field.start;
    draw();
  });
  const drawSummary = (): void =>
    summary.replaceChildren(
      h('i', { class: `fa-solid fa-fw fa-${KIND_ICONS[field.kind]}`, 'aria-hidden': 'true' }),
      h('b', {}, field.name.trim() || t`New field`),
      h('small', {}, outline(field)),
    );
  const draw = (): void => {
    ofKind.replaceChildren(...present(inputsOfKind(field)));
    drawSummary();
  };
  const row = h(
    'details',
    {},
    summary,
    h(
      'div',
      { class: 'ember-tracker-inputs' },
      textInput(t`Name`, field.name, (name) => (field.name = name)),
      h('label', {}, h('span', {}, t`Kind`), kind),
      textInput(t`When it changes, for the model`, field.rule ?? '', (rule) => (field.rule = rule), 'ember-wide'),
    ),
    ofKind,
    actions(
      menuButton(t`Move up`, 'arrow-up', () => rearrange(-1)),
      menuButton(t`Move down`, 'arrow-down', () => rearrange(1)),
      menuButton(t`Remove`, 'trash-can', () => rearrange()),
    ),
  );
  row.addEventListener('input', drawSummary);
  draw();
  return row;
}

function outline({ kind, min, max, options = [], parts = [] }: TrackerField): string {
  if (kind === 'meter') return t`${min ?? 0} to ${max ?? 100}`;
  const names = { choice: options, people: parts.map(({ name }) => name) }[kind as string] ?? [];
  return names.filter(Boolean).join(' · ') || kindWords()[kind];
}

function inputsOfKind(field: TrackerField): Child[] {
  const start = (): HTMLElement => {
    const given = [field.start ?? []].flat().filter((each) => typeof each === 'string' || typeof each === 'number');
    return textInput(t`Starts as`, given.join('; '), (text) => (field.start = text.trim() || null));
  };
  const limit = (label: string, key: 'min' | 'max', usual: string): HTMLElement => {
    const element = textInput(label, String(field[key] ?? ''), (text) => {
      if (text === '') delete field[key];
      else field[key] = Number(text);
    });
    const placeholder = field.kind === 'meter' ? usual : '';
    Object.assign(element.querySelector('input') ?? {}, { type: 'number', step: 'any', placeholder });
    return element;
  };
  switch (field.kind) {
    case 'meter':
    case 'number':
      return [limit(t`Lowest`, 'min', '0'), limit(t`Highest`, 'max', '100'), start()];
    case 'choice': {
      const take = (text: string): unknown => (field.options = optionsIn(text));
      return [textInput(t`Options, with commas`, field.options?.join(', ') ?? '', take, 'ember-wide'), start()];
    }
    case 'people':
      return [fieldList((field.parts ??= []), true)];
    default:
      return [start()];
  }
}

function textInput(label: string, value: string, take: (text: string) => unknown, style = ''): HTMLElement {
  const input = h('input', { class: 'text_pole', type: 'text', autocomplete: 'off', dir: 'auto' });
  input.value = value;
  input.addEventListener('input', () => take(input.value));
  return h('label', { class: style }, h('span', {}, label), input);
}
