// The user's decisions and standing rules, and what apps have done.

import type { Engine } from '../../generated/ember_wasm';
import type { GrantRow, LogEntry, PermissionRow } from '../../generated/protocol';
import { characterName, groupName } from '../../host/data/characters';
import { goToMessage } from '../../host/page/go-to-message';
import { t, timeWords, toast } from '../../host/api/widgets';
import { decode, withEngine } from '../../runtime';
import { actions, folded, hint, menuButton, part, rows, whileShown } from '../controls';
import { h } from '../dom';
import { lorebookWords } from '../request-words';
import { chatWords, eventRow, reportingFailure, standingWords, wantedWords } from '../words';

/** There can be thousands of decisions. */
const PAGE = 50;
const TIME = { dateStyle: 'medium', timeStyle: 'short' } as const;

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
    ...grouped(list, (row) =>
      grantRow(row, () => {
        change((engine) => engine.revokeRow(row.key))();
        if (row.covered.length > 0) toast('info', t`A standing rule still lets this app: ${listed(row.covered)}`);
      }),
    ),
    list.length === 0 && hint(t`You have not allowed or denied anything.`),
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
    const all = records.answers;
    grants.show([all.slice(0, shown), all.length > shown, records.canUndo]);
    events.show(records.events);
  }

  for (const details of sections) details.addEventListener('toggle', update);
  const element = h('div', {}, ...sections);
  whileShown(element, update);
  return element;
}

function listed(needs: PermissionRow[]): string {
  return [...new Set(needs.map(({ wanted }) => wantedWords(wanted)))].reduce((all, need) => t`${all}; ${need}`);
}

function grantRow(row: GrantRow, revoke: () => void): HTMLElement {
  const { title, chat, stamp, at, permissions, lorebooks, covered, covers, ownAnswers } = row;
  const answers = [...new Set(permissions.map(({ standing }) => standing))].map((standing) =>
    h(
      'p',
      {},
      h('span', { class: `ember-standing ember-${standing}` }, standingWords(standing)),
      ' ',
      listed(permissions.filter((each) => each.standing === standing)),
    ),
  );
  const apps = covers.map((each) => each ?? t`Untitled app`).join(', ');
  const name = at === null ? t`Standing rule` : (title ?? t`Untitled app`);
  const show = async (stamp: string): Promise<void> => {
    const outcome = await goToMessage(chat, stamp);
    if (outcome === 'busy') toast('info', t`A reply is being written. Try again when it has finished.`);
    if (outcome === 'gone') toast('info', t`That message is no longer there.`);
  };
  return h(
    'li',
    {},
    h('b', {}, h('bdi', {}, name)),
    ...answers,
    lorebooks.length > 0 && hint(lorebookWords(lorebooks)),
    covered.length > 0 && hint(t`If you revoke this, a standing rule still lets this app: ${listed(covered)}`),
    apps !== '' && hint(t`Running apps that it covers: ${apps}`),
    ownAnswers > 0 && hint(t`Apps that keep an answer of their own if you revoke this: ${ownAnswers}`),
    at !== null && hint(timeWords(at, TIME)),
    actions(
      menuButton(t`Revoke`, null, revoke),
      stamp !== null &&
        menuButton(
          t`Go to the message`,
          null,
          reportingFailure(() => show(stamp)),
        ),
    ),
  );
}

/** A heading for each character or group, and below that for each chat. The rows come in that order. */
function grouped(list: GrantRow[], draw: (row: GrantRow) => HTMLElement): HTMLElement[] {
  const elements: HTMLElement[] = [];
  for (const [index, row] of list.entries()) {
    const [{ character, group, name }, before] = [row.chat, list[index - 1]?.chat];
    const owner = group ? (groupName(group) ?? group) : character && (characterName(character) ?? character);
    const isNewOwner = before?.character !== character || before.group !== group;
    if (isNewOwner) elements.push(h('h5', { class: 'ember-owner' }, h('bdi', {}, owner ?? chatWords(null))));
    if (isNewOwner || before.name !== name) {
      if (owner) elements.push(h('h6', { class: 'ember-chat' }, h('bdi', {}, name ?? t`All chats`)));
      elements.push(h('ul', { class: 'ember-rows ember-answers' }));
    }
    elements.at(-1)?.append(draw(row));
  }
  return elements;
}
