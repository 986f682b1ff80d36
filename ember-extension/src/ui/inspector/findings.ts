// The Inspector's sections.

import type { Injected, Inspection, LogEntry, Opened, Remark, Wish } from '../../generated/protocol';
import { chatName } from '../../host/open-chat';
import { t } from '../../host/widgets';
import { hint, menuButton, part, rows, section, type Part } from '../controls';
import { h, type Child } from '../dom';
import { eventRow, standingWords, wishWords } from '../reports';
import { sourceListing } from '../source';
import { troubleWords } from '../trouble';

type Pairs = [string, string][];

export function findings(opened: Opened, revoke: (key: string) => void): Part<Inspection> {
  const diagnostics = part((lines: string[]) => [rows(lines.map((line) => h('li', { class: 'ember-fault' }, line)), t`No problems found.`)]);
  const source = part((line: number | null) => [sourceListing(opened.source, line)]);
  const wishes = part((wishes: Wish[]) => [
    rows(wishes.map((wish) => wishRow(wish, opened.declared, revoke)), t`This app asks for nothing.`),
    wishes.filter(({ isOrigin, standing }) => !isOrigin && standing !== 'notAsked').length > 1 && hint(t`One answer covers an app's permissions, so revoking one takes that answer back.`),
  ]);
  const state = part(([chat, story]: [Pairs, Pairs]) => [
    rows([...chat.map(([key, json]) => valueRow(key, json)), ...story.map(([key, json]) => valueRow(key, json, t`follows the story`))], t`Nothing saved.`),
  ]);
  const injected = part((pieces: Injected[]) => [
    rows(pieces.map(({ id, text, depth, ephemeral }) => valueRow(id, text, ephemeral ? t`depth ${depth}, for one reply` : t`depth ${depth}`)), t`Nothing injected.`),
  ]);
  const events = part((events: LogEntry[]) => [rows(events.toReversed().map((event) => eventRow(event)), t`Nothing has happened yet.`)]);
  const owner = part((message: number) => [ownership(opened, message)]);

  return {
    element: h(
      'div',
      {},
      section(t`Diagnostics`, diagnostics.element),
      section(t`Source`, source.element),
      section(t`Permissions`, wishes.element),
      section(t`State`, state.element),
      section(t`Prompt text`, injected.element),
      section(t`Events`, events.element),
      section(t`Ownership`, owner.element),
    ),
    show(inspection) {
      diagnostics.show(problems(inspection));
      source.show(inspection.failingLine);
      wishes.show(inspection.wishes);
      state.show([inspection.state, inspection.story]);
      injected.show(inspection.injected);
      events.show(inspection.events);
      owner.show(inspection.message);
    },
  };
}

export function problems({ trouble, diagnostics }: Inspection): string[] {
  const words = ({ line, text }: Remark): string => (line === null ? text : t`Line ${line}: ${text}`);
  return [...(trouble ? [troubleWords(trouble)] : []), ...diagnostics.map(words)];
}

function wishRow(wish: Wish, declared: boolean, revoke: (key: string) => void): HTMLElement {
  const reasons = wish.reasons.map(({ line, text }) => t`Line ${line ?? 1}: it ${text}.`);
  if (declared && !wish.isOrigin) reasons.unshift(t`Its manifest lists it.`);
  if (reasons.length === 0) reasons.push(t`It is not in the source, and came up while an app ran.`);
  return h(
    'li',
    { class: 'ember-row' },
    h('div', {}, h('b', { class: 'ember-wish' }, wishWords(wish)), !wish.isOrigin && h('small', { class: 'ember-key' }, wish.key), hint(reasons.join(' '))),
    h('span', { class: `ember-standing ember-${wish.standing}` }, standingWords(wish.standing)),
    wish.standing !== 'notAsked' && menuButton(t`Revoke`, null, () => revoke(wish.key)),
  );
}

function valueRow(key: string, value: string, note?: string): HTMLElement {
  return h('li', {}, h('b', {}, key), note && h('small', { class: 'ember-key' }, note), h('samp', { class: 'ember-value' }, value));
}

function ownership({ chat, id, digest, libraries }: Opened, message: number): HTMLElement {
  const facts: [string, Child][] = [
    [t`Chat`, chatName(chat)],
    [t`Message`, `#${message}`],
    [t`Id`, id ?? t`none`],
    [t`Digest`, digest ? h('samp', {}, digest) : t`none, because the block cannot be read`],
    [t`Libraries`, libraries.join(', ') || t`none`],
  ];
  return h('dl', { class: 'ember-facts' }, ...facts.flatMap(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]));
}
