// Ember's section among the extensions' settings.

import { settingsColumn, t } from '../host/api/widgets';
import { onStatus, status, type Phase } from '../status';
import { hint } from './controls';
import { h, present } from './dom';
import { lorebookSection } from './settings/lorebooks';
import { openChannelNotice } from './settings/open-channel';
import { currentSettings, optionControls } from './settings/options';
import { recordSections } from './settings/records';
import { librarySection } from './settings/saved-apps';
import { tavernHelperSection } from './settings/tavern-helper';
import { templateSection } from './settings/templates';
import { variablesSection } from './settings/variables';
import { undoSection } from './undo';

export function addDrawer(): void {
  const phase = h('span', { class: 'ember-phase', role: 'status' });
  const reason = h('p', { class: 'ember-reason', role: 'alert' });
  const header = h(
    'div',
    { class: 'inline-drawer-toggle inline-drawer-header' },
    h('b', {}, 'Ember'),
    phase,
    h('div', {
      class: 'inline-drawer-icon fa-solid fa-circle-chevron-down down',
      role: 'button',
      'aria-label': t`Ember's settings`,
    }),
  );
  const controls = h('div');
  const content = h(
    'div',
    { class: 'inline-drawer-content' },
    controls,
    h('div', { class: 'ember-section' }, hint(t`Version ${status.version}`)),
  );
  settingsColumn()?.append(h('div', { id: 'ember-settings', class: 'inline-drawer' }, header, reason, content));

  onStatus(() => {
    const words: Record<Phase, string> = {
      created: t`starting`,
      starting: t`starting`,
      ready: t`ready`,
      failed: t`failed`,
    };
    phase.textContent = words[status.phase];
    reason.textContent = status.error ?? missingWords();
    controls.hidden = status.phase !== 'ready';
    const current = status.phase === 'ready' && !controls.hasChildNodes() && currentSettings();
    if (current)
      controls.append(
        ...present([
          openChannelNotice(),
          ...optionControls(current),
          variablesSection(),
          tavernHelperSection(),
          templateSection(),
          undoSection(),
          lorebookSection(),
          librarySection(),
          recordSections(),
        ]),
      );
  });
}

function missingWords(): string {
  if (status.missing.length === 0) return '';
  return t`This version of SillyTavern lacks ${status.missing.join(', ')}, so parts of Ember will not work. Look for an update of Ember.`;
}
