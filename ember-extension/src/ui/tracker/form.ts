// "Track this story": the form that starts a tracker, and changes its fields later.

import { checkTracker } from '../../generated/ember_wasm';
import type { TrackerField, TrackerSetup, TrackerView } from '../../generated/protocol';
import { context } from '../../host/api/context';
import { showDialog, t, toast, translated } from '../../host/api/widgets';
import { whileOpen } from '../../host/chat/open-chat';
import { variablesAt } from '../../host/prompt/template-inputs';
import { proposeFields } from '../../host/tracker/requests';
import { soleCharacter, writeIntoCard } from '../../host/tracker/source';
import { causeOf, Failure } from '../../phrase';
import { decode, encode, report } from '../../runtime';
import { actions, checkbox, folded, hint, menuButton } from '../controls';
import { button, h } from '../dom';
import { secondModelChoice } from '../settings/variables';
import { fieldList } from './field-list';
import { fieldSets, type FieldSet } from './sets';

/** `started` is called once the chat has the tracker. */
export function openForm(view: TrackerView, started: () => void): void {
  const [isStillOpen, character, closing] = [whileOpen(), soleCharacter(), new AbortController()];
  const table = variablesAt(context().chat.length - 1)['message'] ?? '{}';
  const check = (setup: TrackerSetup): TrackerSetup => {
    const checked = decode(checkTracker(encode(setup), table));
    if ('Err' in checked) throw new Failure(checked.Err);
    return checked.Ok;
  };
  // A card may have variables of these names.
  const isFree = (field: TrackerField): boolean =>
    'Ok' in decode(checkTracker(encode({ fields: [field], choices: false }), table));
  const sets: FieldSet[] = fieldSets().map((set) => ({ ...set, fields: structuredClone(set.fields.filter(isFree)) }));
  if (view.setup) sets.unshift({ name: t`Yours`, icon: 'bookmark', fields: structuredClone(view.setup.fields) });
  const draft: TrackerSetup = { fields: [], choices: view.setup?.choices ?? false };
  let { isKept } = view;

  const [tabs, list] = [
    h('div', { class: 'ember-tracker-sets', role: 'group', 'aria-label': t`Sets of fields` }),
    h('div'),
  ];
  const status = h('p', { class: 'ember-reason', role: 'alert' }, view.obstacle && translated(view.obstacle));
  const choose = (set: FieldSet): void => {
    draft.fields = set.fields;
    [...tabs.children].forEach((tab, at) => (tab.ariaPressed = String(sets[at] === set)));
    list.replaceChildren(fieldList(set.fields));
  };
  const addTab = (set: FieldSet): void => {
    const tab = button(h('i', { class: `fa-solid fa-${set.icon}`, 'aria-hidden': 'true' }), () => choose(set));
    tab.append(set.name);
    tabs.append(tab);
  };
  /** Shows why the work has failed, and leaves the form as it is. */
  const trying = (work: () => unknown) => async (): Promise<void> => {
    status.textContent = '';
    try {
      if (isStillOpen()) await work();
      else dialog.close();
    } catch (error) {
      status.textContent = t`That did not work: ${causeOf(error)}`;
    }
  };

  const suggested: FieldSet = { name: t`Suggested`, icon: 'wand-magic-sparkles', fields: [] };
  const suggest = menuButton(t`Let the model suggest fields`, suggested.icon, () => {
    suggest.disabled = true;
    suggest.ariaBusy = 'true';
    void trying(async () => {
      suggested.fields = (await proposeFields(closing.signal)).filter(isFree);
      if (!sets.includes(suggested)) addTab(sets[sets.push(suggested) - 1] ?? suggested);
      choose(suggested);
    })().then(() => Object.assign(suggest, { disabled: false, ariaBusy: 'false' }));
  });
  const save = trying(() => {
    check(draft);
    report({ kind: 'saveTracker', setup: draft, isKept });
    dialog.close();
    if (!view.isOn) started();
  });
  const stop = trying(() => {
    report({ kind: 'stopTracker' });
    dialog.close();
  });
  const write = trying(async () => {
    if (!character) return;
    await writeIntoCard(character, check(draft));
    toast('success', t`The card of ${character.name} now has these fields. They go with it when you export it.`);
  });

  sets.forEach(addTab);
  if (sets[0]) choose(sets[0]);
  const primary = { class: 'menu_button ember-button ember-tracker-primary', autofocus: '' };
  const content = h(
    'div',
    { class: 'ember-tracker-form' },
    h('h3', {}, t`Track this story`),
    hint(
      view.isOn
        ? t`A field that you rename keeps its value. One that you remove gets it back when you add it again.`
        : t`The model keeps these up as the story goes, and they follow your swipes. You can change them at any time.`,
    ),
    tabs,
    list,
    checkbox(t`Offer choices after each reply`, draft.choices, (checked) => (draft.choices = checked)),
    checkbox(
      character ? t`Start new chats with ${character.name} this way` : t`Start new chats of this group this way`,
      isKept,
      (checked) => (isKept = checked),
    ),
    folded(t`Second model`, secondModelChoice()),
    actions(
      suggest,
      character && menuButton(t`Write into the card`, 'id-card', () => void write()),
      view.isOn && menuButton(t`Stop tracking`, 'pause', () => void stop()),
    ),
    h(
      'footer',
      {},
      status,
      menuButton(t`Cancel`, null, () => dialog.close()),
      menuButton(view.isOn ? t`Save` : t`Start`, null, () => void save(), primary),
    ),
  );
  const dialog = showDialog(t`Track this story`, content);
  void dialog.closed.then(() => closing.abort());
}
