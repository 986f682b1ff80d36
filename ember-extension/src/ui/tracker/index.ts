// The tracker's item in the wand menu, and its part of the panel.

import type { JsonValue, TrackerView } from '../../generated/protocol';
import { t, toast, translated } from '../../host/api/widgets';
import { isChatOpen } from '../../host/chat/open-chat';
import { asTable } from '../../host/data/tables';
import { placeMenuItem } from '../../host/page/card-places';
import { onPageChange } from '../../host/page/page-changes';
import { keepingEnd } from '../../host/page/scroll';
import type { TaskHandlers } from '../../runtime';
import { part } from '../controls';
import { button, h, type Child } from '../dom';
import { addToPanel, removeFromPanel, setFolded, showInPanel } from '../panel';
import { placeChoices, showChoices } from './choices';
import { openCorrection } from './correct';
import { fillIn } from './fill';
import { openForm } from './form';
import { drawSheet, summaryOf, type Item } from './sheet';

const OFF: TrackerView = {
  setup: null,
  isOn: false,
  isKept: false,
  obstacle: null,
  values: null,
  locks: [],
  unfilled: [],
  choices: null,
};

let view = OFF;
let place: HTMLElement | undefined;
let drawn: JsonValue = null;
let filling: { words: string; stop: AbortController } | undefined;
const sheet = part<unknown>(draw);
sheet.element.classList.add('ember-tracker');

export const trackerTasks: TaskHandlers<'showTracker'> = {
  showTracker(shown) {
    view = shown.view;
    if (!view.isOn) filling?.stop.abort();
    showChoices(view.choices);
    keepingEnd(arrange);
  },
};

export function addTrackerMenuItem(): void {
  const item = h(
    'div',
    { class: 'list-group-item flex-container flexGap5 interactable', role: 'button', tabindex: '0' },
    h('div', { class: 'fa-solid fa-gauge-high extensionsMenuExtensionButton' }),
    t`Track this story`,
  );
  item.addEventListener('click', edit);
  placeMenuItem(item);
  onPageChange(placeChoices);
}

function edit(): void {
  if (isChatOpen()) openForm(view, () => setFolded(false));
  else toast('info', t`Open a chat with a character or a group first.`);
}

function arrange(): void {
  const { setup, values, obstacle, locks, unfilled } = view;
  if (!view.isOn || !setup) {
    if (place) removeFromPanel(place);
    [place, drawn] = [undefined, null];
    return;
  }
  place ??= addToPanel('tracker');
  if (!place.contains(sheet.element)) place.append(sheet.element);
  // While the values catch up with new fields, the old ones stay on show.
  if (values !== null || drawn === null) sheet.show([setup, values, obstacle, locks, unfilled, filling?.words]);
  showInPanel(place, t`Tracker`, values === null ? '' : summaryOf(setup.fields, values));
}

function draw(): Child[] {
  const { setup, values, obstacle, locks, unfilled } = view;
  const [before, isUnfilled] = [drawn, unfilled.length > 0];
  drawn = values;
  const correct = (item: Item): void => openCorrection(item, locks, asTable(view.values)[item.field.name]);
  const action = (icon: string, words: string, onClick: () => unknown, style = ''): HTMLElement => {
    const element = button(words, onClick, { class: style });
    element.prepend(h('i', { class: `fa-solid fa-${icon}`, 'aria-hidden': 'true' }));
    return element;
  };
  const fill = filling
    ? action('spinner fa-spin', t`${filling.words} Stop`, () => filling?.stop.abort(), 'ember-tracker-offer')
    : action('book-open', t`Fill in from the story`, startFilling, isUnfilled ? 'ember-tracker-offer' : '');
  return [
    obstacle && h('p', { class: 'ember-reason' }, t`The tracker is not running: ${translated(obstacle)}`),
    isUnfilled && values !== null && fill,
    ...(setup && values !== null ? drawSheet({ fields: setup.fields, values, before, locks, correct }) : []),
    h('footer', {}, !isUnfilled && values !== null && fill, action('sliders', t`Edit the fields`, edit)),
  ];
}

async function startFilling(): Promise<void> {
  const stop = new AbortController();
  const progress = (words?: string): void => {
    filling = words === undefined ? undefined : { words, stop };
    arrange();
  };
  // What play has counted is better than a model's guess, so new fields are filled in alone.
  const { setup, unfilled } = view;
  const fields = (setup?.fields ?? []).filter(({ id = '' }) => unfilled.length === 0 || unfilled.includes(id));
  await fillIn(fields, progress, stop.signal);
  progress();
}
