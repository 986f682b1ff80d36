// The line under each reply, and the second model.

import { t } from '../../host/api/widgets';
import { connectionProfiles } from '../../host/prompt/second-model';
import { canCorrectValues, openValues } from '../changes/lines';
import { actions, checkbox, hint, menuButton, whileShown } from '../controls';
import { h } from '../dom';
import { changeOptions, currentSettings } from './options';

export function variablesSection(): HTMLElement {
  const line = checkbox(t`Show what changed under each reply`, true, (showChanges) =>
    changeOptions(() => ({ showChanges })),
  );
  const correct = menuButton(t`Correct or lock a value`, 'pen', () => openValues());
  const section = h('div', { class: 'ember-section' }, line, actions(correct), secondModelChoice());
  whileShown(section, () => {
    (line.querySelector('input') as HTMLInputElement).checked = currentSettings().options.showChanges;
    correct.hidden = !canCorrectValues();
  });
  return section;
}

/** The choice, with what it costs. */
export function secondModelChoice(): HTMLElement {
  const select = h('select', { class: 'text_pole', 'aria-label': t`Second model` });
  let choices: [id: string | null, name: string][] = [];
  select.addEventListener('change', () =>
    changeOptions(() => ({ secondModel: choices[select.selectedIndex]?.[0] ?? null })),
  );
  // The user may add a profile, and another tab may choose one.
  whileShown(select, () => {
    const chosen = currentSettings().options.secondModel;
    const now: typeof choices = [
      [null, t`Off`],
      ['', t`The present connection`],
      ...connectionProfiles().map(({ id, name }): [string, string] => [id, name]),
    ];
    if (now.every(([id]) => id !== chosen)) now.push([chosen, t`A profile that is gone`]);
    if (JSON.stringify(now) !== JSON.stringify(choices))
      select.replaceChildren(...now.map(([, name]) => new Option(name)));
    else if (document.activeElement === select) return;
    choices = now;
    select.selectedIndex = choices.findIndex(([id]) => id === chosen);
  });
  return h(
    'div',
    {},
    h('label', { class: 'ember-field ember-unindented' }, t`Second model`, select),
    hint(
      t`It updates the values of a tracker, or of a card that is made for it, so that the story's model only tells the story. That costs one more request for each reply, swipe and Continue: about 1,000 tokens for a tracker, and often over 5,000 for a card, whose description and lore go along.`,
    ),
  );
}
