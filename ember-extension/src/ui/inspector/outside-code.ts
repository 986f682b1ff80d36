// The Inspector's section on outside code: its files, their updates, and the way back.

import type { AppId, OutsideAction, OutsideInspection, OutsideRow, UpdateCheck } from '../../generated/protocol';
import { t, translated } from '../../host/api/widgets';
import { report } from '../../runtime';
import { actions, hint, menuButton, part, rows, section, type Part } from '../controls';
import { h, type Child } from '../dom';
import { permissionWords, siteName } from '../request-words';

/** It shows nothing for an app without outside code. */
export function outsideCode(app: AppId): Part<OutsideInspection> {
  const button = (label: string, icon: string, action: OutsideAction): HTMLElement =>
    menuButton(label, icon, () => report({ kind: 'outsideCode', app, action }));
  return part(({ files, check, canGoBack }: OutsideInspection) => [
    files.length > 0 &&
      section(
        t`Outside code`,
        rows(files.map(fileRow), ''),
        check && h('div', { role: 'status' }, ...checkWords(check)),
        actions(
          check?.kind === 'changed' && button(t`Update`, 'download', 'update'),
          button(t`Check for updates`, 'arrows-rotate', 'check'),
          canGoBack && button(t`Go back to the earlier version`, 'clock-rotate-left', 'goBack'),
          button(t`Forget`, 'trash-can', 'forget'),
        ),
      ),
  ]);
}

function fileRow({ address, bytes, hash, problem }: OutsideRow): HTMLElement {
  if (problem !== null) return h('li', { class: 'ember-fault' }, translated(problem));
  const facts = t`${Math.ceil(bytes / 1000)} kB, SHA-256 ${hash?.slice(0, 12) ?? ''}`;
  return h('li', {}, h('bdi', {}, address), hint(facts));
}

function checkWords(check: UpdateCheck): Child[] {
  switch (check.kind) {
    case 'checking':
      return [hint(t`Checking for updates…`)];
    case 'current':
      return [hint(t`The kept copies are up to date.`)];
    case 'failed':
      return [h('p', { class: 'ember-fault' }, t`Nothing was updated. ${check.message}`)];
    case 'changed': {
      const gained = [
        ...check.gained.map(permissionWords),
        ...check.newOrigins.map((origin) => t`contact ${siteName(origin)}`),
      ];
      return [
        ...list(t`These files have changed on their sites:`, check.files),
        ...list(t`The new version also wants to:`, gained),
        ...list(t`It no longer wants to:`, check.dropped.map(permissionWords)),
        gained.length === 0 && hint(t`It needs nothing more than it does now.`),
      ];
    }
  }
}

function list(heading: string, items: string[]): Child[] {
  if (items.length === 0) return [];
  return [
    h('p', {}, h('b', {}, heading)),
    rows(
      items.map((item) => h('li', {}, item)),
      '',
    ),
  ];
}
