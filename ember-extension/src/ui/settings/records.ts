// The user's decisions and standing rules, and what apps have done.

import { run, settingsTask } from '../../errands';
import type { Given, LogEntry } from '../../generated/protocol';
import { chatName } from '../../host/open-chat';
import { hostState } from '../../host/turns';
import { t } from '../../host/widgets';
import { actions, folded, hint, menuButton, part, rows, whileShown } from '../controls';
import { h } from '../dom';
import { eventRow, expect, standingWords, wishWords } from '../reports';

/** There can be thousands of decisions. */
const PAGE = 50;

export function recordSections(): HTMLElement {
  let shown = PAGE;
  const revoke = (key: string | null): void => {
    expect('done', run({ kind: 'revoke', app: null, key, host: hostState() }));
    update();
  };
  const showMore = (): void => {
    shown += PAGE;
    update();
  };
  const clearEvents = (): void => {
    settingsTask('clearEvents');
    update();
  };

  const given = part(([list, more]: [Given[], boolean]) => [
    rows(list.map((each) => givenRow(each, revoke)), t`You have not allowed or denied anything.`),
    list.length > 0 && actions(more && menuButton(t`Show more`, null, showMore), menuButton(t`Clear decisions`, 'broom', () => revoke(null))),
  ]);
  const events = part((list: LogEntry[]) => [
    rows(list.map((event) => eventRow(event, true)), t`Nothing has happened yet.`),
    list.length > 0 && actions(menuButton(t`Clear events`, 'broom', clearEvents)),
  ]);
  const sections = [folded(t`Permission decisions`, given.element), folded(t`Runtime events`, events.element)];

  function update(): void {
    const report = sections.some(({ open }) => open) ? settingsTask('records') : undefined;
    if (report?.kind !== 'records') return;
    const all = [...report.rules, ...report.decisions];
    given.show([all.slice(0, shown), all.length > shown]);
    events.show(report.events);
  }

  for (const details of sections) details.addEventListener('toggle', update);
  const element = h('div', {}, ...sections);
  whileShown(element, update);
  return element;
}

function givenRow({ key, title, chat, at, wishes }: Given, revoke: (key: string) => void): HTMLElement {
  const answers = [...new Set(wishes.map(({ standing }) => standing))].map((standing) =>
    h('p', {}, h('span', { class: `ember-standing ember-${standing}` }, standingWords(standing)), ' ', wishes.filter((wish) => wish.standing === standing).map(wishWords).join('; ')),
  );
  const place = [chatName(chat), at !== null && new Date(at).toLocaleDateString()].filter(Boolean).join(' · ');
  const name = at === null ? t`Standing rule` : (title ?? t`Untitled app`);
  return h('li', { class: 'ember-row' }, h('div', {}, h('b', {}, h('bdi', {}, name)), ...answers, hint(place)), menuButton(t`Revoke`, null, () => revoke(key)));
}
