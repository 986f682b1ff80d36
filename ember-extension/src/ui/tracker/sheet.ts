// Draws the values from their fields: a banner with the scene and the meters, then the rest by kind.

import type { JsonValue, TrackerField } from '../../generated/protocol';
import { t } from '../../host/api/widgets';
import { asTable } from '../../host/data/tables';
import { portraitOf } from '../../host/tracker/source';
import { button, h, type Child } from '../dom';

/** One value, or one person of a group. */
export interface Item {
  field: TrackerField;
  path: string[];
  value: unknown;
}

export interface Sheet {
  fields: TrackerField[];
  values: JsonValue;
  /** What was on show before, from which the bars move. */
  before: JsonValue;
  locks: string[][];
  correct(item: Item): void;
}

/** The colours that meters and people take in turn. */
const HUES = 6;

export function drawSheet(sheet: Sheet): Child[] {
  const items = itemsOf(sheet.fields, sheet.values, []);
  const of = (kind: TrackerField['kind']): Item[] => items.filter(({ field }) => field.kind === kind);
  const [[headline, ...texts], [mood, ...choices], [purse, ...numbers]] = [of('text'), of('choice'), of('number')];
  const meters = of('meter');
  return [
    (headline ?? mood ?? purse ?? meters[0]) &&
      h(
        'header',
        {},
        h(
          'div',
          { class: 'ember-tracker-scene' },
          headline && cell(sheet, headline, 'headline'),
          purse && cell(sheet, purse, 'purse'),
          mood && cell(sheet, mood, 'pill'),
        ),
        ...meters.map((item, at) => cell(sheet, item, 'meter', at)),
      ),
    group('tiles', numbers, (item) => cell(sheet, item, 'tile')),
    group('lines', [...choices, ...texts], (item) => cell(sheet, item, 'line')),
    ...items.map((item) =>
      item.field.kind === 'people' ? people(sheet, item) : item.field.kind === 'list' && cell(sheet, item, 'list'),
    ),
  ];
}

/** For the folded panel. */
export function summaryOf(fields: TrackerField[], values: JsonValue): string {
  const items = itemsOf(fields, values, []);
  const headline = items.find(({ field }) => field.kind === 'text')?.value;
  const numbers = items.filter(({ value }) => typeof value === 'number');
  return [...numbers.map(({ field, value }) => `${field.name} ${String(value)}`), headline].filter(Boolean).join(' · ');
}

export function isUnderLock(locks: string[][], path: string[]): boolean {
  return locks.some((lock) => lock.every((key, at) => key === path[at]));
}

function itemsOf(fields: TrackerField[], values: unknown, path: string[]): Item[] {
  return fields.map((field) => ({ field, path: [...path, field.name], value: asTable(values)[field.name] }));
}

function group(style: string, items: Item[], draw: (item: Item) => HTMLElement): Child {
  return items.length > 0 && h('div', { class: `ember-tracker-${style}` }, ...items.map(draw));
}

function people(sheet: Sheet, item: Item): HTMLElement {
  const { field, path, value } = item;
  const person = ([name, values]: [string, unknown], number: number): HTMLElement => {
    const parts = itemsOf(field.parts ?? [], values, [...path, name]);
    const meters = parts.filter((part) => part.field.kind === 'meter');
    const pill = parts.find((part) => part.field.kind === 'choice');
    const rest = parts.filter((part) => part !== pill && !meters.includes(part));
    const portrait = portraitOf(name);
    const whole = { field, path: [...path, name], value: values };
    const face = portrait ? h('img', { src: portrait, alt: '' }) : h('span', { 'aria-hidden': 'true' }, [...name][0]);
    const heading = button(face, () => sheet.correct(whole), { class: 'ember-tracker-name' });
    heading.append(h('b', { dir: 'auto' }, name, lock(sheet, whole)));
    return h(
      'article',
      { 'aria-label': name, 'data-hue': String((number + 2) % HUES) },
      heading,
      pill && cell(sheet, pill, 'pill'),
      ...meters.map((part, at) => cell(sheet, part, 'meter', at + 2)),
      ...rest.map((part) => cell(sheet, part, part.field.kind === 'list' ? 'list' : 'line')),
    );
  };
  const members = Object.entries(asTable(value));
  const add = button(h('i', { class: 'fa-solid fa-plus', 'aria-hidden': 'true' }), () => sheet.correct(item), {
    'aria-label': t`Add a person`,
    title: t`Add a person`,
  });
  return h(
    'section',
    { class: 'ember-tracker-people', 'aria-label': field.name },
    h('h5', {}, h('small', {}, field.name), add),
    ...members.map(person),
    members.length === 0 && h('p', { class: 'ember-tracker-blank' }, t`Nobody yet`),
  );
}

/** A name with its value, which a press corrects. */
function cell(sheet: Sheet, item: Item, style: string, hue = 0): HTMLElement {
  const { field, path, value } = item;
  const old = path.reduce<unknown>((values, key) => asTable(values)[key], sheet.before);
  const element = button(h('small', { dir: 'auto' }, field.name, lock(sheet, item)), () => sheet.correct(item), {
    class: `ember-tracker-value ember-tracker-${style}`,
    title: t`Correct ${field.name}`,
    'data-hue': String(hue % HUES),
  });
  element.append(' ', shown(item, old));
  if (field.kind === 'meter') element.append(bar(field, Number(value), Number(old ?? value)));
  element.classList.toggle('ember-changed', old !== undefined && JSON.stringify(old) !== JSON.stringify(value));
  return element;
}

function shown({ field, value }: Item, old: unknown): HTMLElement {
  if (typeof value === 'number') {
    return h('b', {}, String(value), field.kind === 'meter' && h('span', {}, ` / ${field.max}`));
  }
  const texts = [value].flat().filter((each): each is string => typeof each === 'string' && each !== '');
  if (texts.length === 0) return h('b', { class: 'ember-tracker-blank' }, field.kind === 'list' ? t`Nothing yet` : '—');
  if (field.kind !== 'list') return h('b', { dir: 'auto' }, texts[0]);
  const chip = (text: string): HTMLElement => {
    const [count, isNew] = [texts.filter((each) => each === text).length, Array.isArray(old) && !old.includes(text)];
    return h('span', { dir: 'auto', class: isNew ? 'ember-new' : '' }, text, count > 1 && h('small', {}, ` ×${count}`));
  };
  return h('b', {}, ...[...new Set(texts)].flatMap((text) => [chip(text), ' ']));
}

function bar({ min = 0, max = 100 }: TrackerField, value: number, old: number): HTMLElement {
  const share = (number: number): string => `${Math.min(Math.max((number - min) / (max - min), 0), 1) * 100}%`;
  const style = `--share: ${share(value)}; --from: ${share(old)}`;
  return h('span', { class: 'ember-tracker-bar', style, 'aria-hidden': 'true' });
}

function lock({ locks }: Sheet, { path }: Item): Child {
  const isOwn = locks.some((each) => each.length === path.length && isUnderLock([each], path));
  return isOwn && h('i', { class: 'fa-solid fa-lock', role: 'img', 'aria-label': t`Locked` });
}
