// Why a block is not running as it should, with its source.

import type { AppView, CardFault, Command, Trouble } from '../generated/protocol';
import { t, translated } from '../host/api/widgets';
import { button, h } from './dom';
import { sourceListing } from './source';

export function troubleWords(trouble: Trouble): string {
  switch (trouble.kind) {
    case 'error':
      return trouble.line === null ? translated(trouble.message) : t`Line ${trouble.line}: ${trouble.message}`;
    case 'libraryMissing':
      return translated(trouble.message);
    case 'lacking':
      return t`A part of this script does not work in Ember. You can play without it.`;
    case 'cardStopped':
      return t`This part of the card has stopped too.`;
    case 'cutOff':
      return t`This block was cut off before its end, so it does not run.`;
    case 'drewNothing':
      return t`This code ran and drew nothing.`;
    case 'stuck':
      return t`This app was stopped because a loop in it did not end.`;
    case 'suspected':
      return t`The page froze while this app was running, so it has not been started again.`;
    case 'navigated':
      return t`This app tried to leave its frame for another address, so it has not been started again.`;
    case 'stopped':
      return t`Apps are switched off in Ember's settings.`;
  }
}

/** The source is folded away when the app has drawn something, which is then what to look at. */
export function troublePanel(
  trouble: Trouble,
  { source, drew, cardFault }: AppView,
  run: (command: Command) => void,
  repair?: () => void,
): HTMLElement {
  const listing =
    source !== null &&
    trouble.kind !== 'lacking' &&
    sourceListing(source, trouble.kind === 'error' ? trouble.line : null);
  const remedies: Partial<Record<Trouble['kind'], HTMLElement[]>> = {
    error: [button(t`Run again`, () => run('restart'))],
    libraryMissing: [button(t`Run again`, () => run('restart'))],
    cardStopped: [button(t`Run again`, () => run('restart'))],
    stuck: [
      button(t`Run again`, () => run('restart')),
      button(t`Run without the loop guard`, () => run('restartUnguarded')),
    ],
    suspected: [button(t`Run it anyway`, () => run('restart'))],
    navigated: [button(t`Run it anyway`, () => run('restart'))],
  };
  const isFault = !['drewNothing', 'stopped', 'libraryMissing', 'lacking', 'cardStopped'].includes(trouble.kind);
  const buttons = remedies[trouble.kind] ?? [];
  if (isFault && repair) buttons.push(button(t`Repair`, repair));
  return h(
    'div',
    { class: isFault ? 'panel fault' : 'panel quiet' },
    h('p', { role: 'status' }, troubleWords(trouble)),
    isFault && cardFault && h('p', {}, adviceOn(cardFault)),
    trouble.kind === 'lacking' && h('details', {}, h('summary', {}, t`Why`), translated(trouble.message)),
    listing && h('details', drew || cardFault ? {} : { open: '' }, h('summary', {}, t`Source`), listing),
    buttons.length > 0 && h('div', { class: 'buttons' }, ...buttons),
  );
}

function adviceOn({ card, others }: CardFault): string {
  const advice = t`You can run it again, or go on chatting without it. If it stops again, send this message to the author of ${card}.`;
  return others.length > 0 ? `${t`Also stopped: ${others.join(', ')}.`} ${advice}` : advice;
}
