// The Inspector's sections.

import type {
  AppDetails,
  InjectedText,
  Inspection,
  LogEntry,
  PermissionRow,
  Remark,
  Wanted,
} from '../../generated/protocol';
import { t, translated } from '../../host/api/widgets';
import { folded, hint, menuButton, part, rows, section, type Part } from '../controls';
import { h, type Child } from '../dom';
import { sourceListing } from '../source';
import { troubleWords } from '../trouble';
import { chatWords, eventRow, standingWords, wantedWords } from '../words';
import { outsideCode } from './outside-code';

type Pairs = [string, string][];

export function findings(details: AppDetails, revoke: (wanted: Wanted) => void): Part<Inspection> {
  const diagnostics = part((lines: string[]) => [
    rows(
      lines.map((line) => h('li', { class: 'ember-fault' }, line)),
      t`No problems found.`,
    ),
  ]);
  const source = part((line: number | null) => [sourceListing(details.source, line)]);
  const permissions = part((list: PermissionRow[]) => [
    rows(
      list.map((row) => permissionRow(row, details.declared, revoke)),
      t`This app asks for nothing.`,
    ),
  ]);
  const state = part(([chat, story]: [Pairs, Pairs]) => [
    rows(
      [
        ...chat.map(([key, json]) => valueRow(key, json)),
        ...story.map(([key, json]) => valueRow(key, json, t`follows the story`)),
      ],
      t`Nothing saved.`,
    ),
  ]);
  const injected = part((pieces: InjectedText[]) => [
    rows(
      pieces.map(({ id, text, depth, ephemeral }) =>
        valueRow(id, text, ephemeral ? t`depth ${depth}, for one reply` : t`depth ${depth}`),
      ),
      t`Nothing injected.`,
    ),
  ]);
  const events = part((events: LogEntry[]) => [
    rows(
      events.toReversed().map((event) => eventRow(event)),
      t`Nothing has happened yet.`,
    ),
  ]);
  const outside = outsideCode(details.app);
  const owner = part((message: number) => [ownership(details, message)]);

  return {
    element: h(
      'div',
      {},
      section(t`Diagnostics`, diagnostics.element),
      section(t`Source`, source.element),
      details.earlierSource !== null && folded(t`Source before the repair`, sourceListing(details.earlierSource)),
      section(t`Permissions`, permissions.element),
      outside.element,
      section(t`State`, state.element),
      section(t`Prompt text`, injected.element),
      section(t`Events`, events.element),
      section(t`Ownership`, owner.element),
    ),
    show(inspection) {
      diagnostics.show(problems(inspection));
      source.show(inspection.failingLine);
      permissions.show(inspection.permissions);
      outside.show(inspection.outside);
      state.show([inspection.chatState, inspection.storyState]);
      injected.show(inspection.injected);
      events.show(inspection.events);
      owner.show(inspection.message);
    },
  };
}

export function problems({ trouble, diagnostics }: Inspection): string[] {
  const words = ({ line, text }: Remark): string => (line === null ? translated(text) : t`Line ${line}: ${text}`);
  return [...(trouble ? [troubleWords(trouble)] : []), ...diagnostics.map(words)];
}

function permissionRow(
  { wanted, standing, ...row }: PermissionRow,
  declared: boolean,
  revoke: (wanted: Wanted) => void,
): HTMLElement {
  const reasons = row.reasons.map(({ line, text }) => t`Line ${line ?? 1}: ${text}.`);
  if (declared && wanted.kind === 'permission') reasons.unshift(t`Its manifest lists it.`);
  if (reasons.length === 0) reasons.push(t`It is not in the source, and came up while an app ran.`);
  return h(
    'li',
    { class: 'ember-row' },
    h(
      'div',
      {},
      h('b', { class: 'ember-need' }, wantedWords(wanted)),
      wanted.kind === 'permission' && h('small', { class: 'ember-key' }, wanted.permission),
      hint(reasons.join(' ')),
    ),
    h('span', { class: `ember-standing ember-${standing}` }, standingWords(standing)),
    standing !== 'notAsked' && menuButton(t`Revoke`, null, () => revoke(wanted)),
  );
}

function valueRow(key: string, value: string, note?: string): HTMLElement {
  return h(
    'li',
    {},
    h('b', {}, key),
    note && h('small', { class: 'ember-key' }, note),
    h('samp', { class: 'ember-value' }, value),
  );
}

function ownership({ chat, id, digest, libraries }: AppDetails, message: number): HTMLElement {
  const facts: [string, Child][] = [
    [t`Chat`, chatWords(chat)],
    [t`Message`, `#${message}`],
    [t`Id`, id ?? t`none`],
    [t`Digest`, digest ? h('samp', {}, digest) : t`none, because the block cannot be read`],
    [t`Libraries`, libraries.join(', ') || t`none`],
  ];
  return h(
    'dl',
    { class: 'ember-facts' },
    ...facts.flatMap(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]),
  );
}
