// The Inspector's page for templates: each one beside what it printed in the last prompt.

import type { TemplateRow } from '../../generated/protocol';
import { showDialog, t, translated } from '../../host/api/widgets';
import { templatesRunElsewhere } from '../../host/neighbours/prompt-templates';
import { report, type TaskHandlers } from '../../runtime';
import { hint } from '../controls';
import { h } from '../dom';

export const templateListTasks: TaskHandlers<'listTemplates'> = {
  listTemplates({ rows }) {
    const heading = h('h3', { tabindex: '-1', autofocus: '' }, t`Inspector`, h('bdi', {}, t`Templates`));
    const list = rows.flatMap((row, index) => [
      row.source !== rows[index - 1]?.source && h('h4', {}, h('bdi', {}, row.source)),
      entry(row, rows.length === 1),
    ]);
    const where = rows.length > 0 ? whereTemplatesRun() : t`This chat has no templates.`;
    showDialog(t`Inspector`, h('div', {}, heading, hint(where), ...list));
  },
};

export function openTemplates(): void {
  report({ kind: 'templatesWanted' });
}

export function whereTemplatesRun(): string {
  return templatesRunElsewhere()
    ? t`ST-Prompt-Template runs the templates, without a sandbox. Ember leaves them alone.`
    : t`Ember runs the templates of lorebooks, cards and presets, in a sandbox without a network.`;
}

/** A lorebook can have hundreds, so their texts are added only when they are opened. */
function entry({ title, text, output, fault }: TemplateRow, isAlone: boolean): HTMLElement {
  const state =
    fault !== null
      ? t`failed`
      : output === null
        ? t`not in the last prompt`
        : output.trim()
          ? t`printed`
          : t`printed nothing`;
  const summary = h(
    'summary',
    {},
    h('bdi', {}, title),
    h('span', { class: fault === null ? '' : 'ember-failed' }, state),
  );
  const details = h('details', { class: 'ember-template' }, summary);
  const side = (name: string, content: HTMLElement): HTMLElement => h('div', {}, h('h5', {}, name), content);
  const pre = (content: string): HTMLElement => h('pre', { tabindex: '0' }, content);
  const result =
    fault !== null ? h('p', { class: 'ember-reason' }, translated(fault)) : output?.trim() ? pre(output) : hint(state);
  const fill = (): void =>
    details.append(h('div', {}, side(t`Template`, pre(text)), side(t`In the last prompt`, result)));
  details.addEventListener('toggle', fill, { once: true });
  details.open = isAlone || fault !== null;
  return details;
}
