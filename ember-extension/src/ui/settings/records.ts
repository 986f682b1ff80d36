// The user's decisions and standing rules, and what apps have done.

import type { Engine } from '../../generated/ember_wasm';
import type { GrantRow, LogEntry } from '../../generated/protocol';
import { characterName } from '../../host/characters';
import { t } from '../../host/widgets';
import { decode, withEngine } from '../../runtime';
import { actions, folded, hint, menuButton, part, rows, whileShown } from '../controls';
import { h } from '../dom';
import { chatWords, eventRow, standingWords, wantedWords } from '../words';

/** There can be thousands of decisions. */
const PAGE = 50;

export function recordSections(): HTMLElement {
  let shown = PAGE;
  const change = (work: (engine: Engine) => void) => (): void => {
    withEngine(work);
    update();
  };
  const showMore = (): void => {
    shown += PAGE;
    update();
  };

  const grants = part(([list, more, canUndo]: [GrantRow[], boolean, boolean]) => [
    rows(
      list.map((row) =>
        grantRow(
          row,
          change((engine) => engine.revokeRow(row.key)),
        ),
      ),
      t`You have not allowed or denied anything.`,
    ),
    actions(
      more && menuButton(t`Show more`, null, showMore),
      list.length > 0 &&
        menuButton(
          t`Clear decisions`,
          'broom',
          change((engine) => engine.revokeAll()),
        ),
      canUndo &&
        menuButton(
          t`Undo`,
          'rotate-left',
          change((engine) => engine.undoRevocation()),
        ),
    ),
  ]);
  const events = part((list: LogEntry[]) => [
    rows(
      list.map((event) => eventRow(event, true)),
      t`Nothing has happened yet.`,
    ),
    list.length > 0 &&
      actions(
        menuButton(
          t`Clear events`,
          'broom',
          change((engine) => engine.clearEvents()),
        ),
      ),
  ]);
  const sections = [folded(t`Permission decisions`, grants.element), folded(t`Runtime events`, events.element)];

  function update(): void {
    if (!sections.some(({ open }) => open)) return;
    const records = decode(withEngine((engine) => engine.records()));
    const all = [...records.rules, ...records.decisions];
    grants.show([all.slice(0, shown), all.length > shown, records.canUndo]);
    events.show(records.events);
  }

  for (const details of sections) details.addEventListener('toggle', update);
  const element = h('div', {}, ...sections);
  whileShown(element, update);
  return element;
}

function grantRow({ title, chat, character, at, permissions }: GrantRow, revoke: () => void): HTMLElement {
  const answers = [...new Set(permissions.map(({ standing }) => standing))].map((standing) => {
    const wishes = permissions.filter((row) => row.standing === standing).map(({ wanted }) => wantedWords(wanted));
    return h(
      'p',
      {},
      h('span', { class: `ember-standing ember-${standing}` }, standingWords(standing)),
      ' ',
      wishes.join('; '),
    );
  });
  const scope = character === null ? chatWords(chat) : t`All chats of ${characterName(character) ?? character}`;
  const place = [scope, at !== null && new Date(at).toLocaleDateString()].filter(Boolean).join(' · ');
  const name = at === null ? t`Standing rule` : (title ?? t`Untitled app`);
  return h(
    'li',
    { class: 'ember-row' },
    h('div', {}, h('b', {}, h('bdi', {}, name)), ...answers, hint(place)),
    menuButton(t`Revoke`, null, revoke),
  );
}
