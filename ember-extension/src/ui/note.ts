// A short word under an app about something that is part of normal play.

import type { Denied, MediaFailure, Note } from '../generated/protocol';
import { t } from '../host/api/widgets';
import { indexOf } from '../host/chat/messages';
import { button, h } from './dom';
import { originWords, permissionWords, siteName } from './request-words';

export function notePanel(note: Note, retryReply: () => void): HTMLElement {
  const words: Record<Note['kind'], string> = {
    cardUnanswered: t`This waits for your answer about the card, above the message box.`,
    busy: t`A reply is being written. Try again when it has finished.`,
    downloading:
      note.kind === 'downloading'
        ? t`Downloading code: ${note.kilobytes} kB so far. Files to go: ${note.filesLeft}.`
        : '',
    needsClick: t`Click the app first, so that the arrow keys reach it.`,
    storyMovedOn: t`The story has moved on since this message, so nothing was changed.`,
    noModel: t`No model is connected, so there is no reply.`,
    noSpeaker: t`Every member of this group is muted, so there is no reply.`,
    chatChangedElsewhere: t`This chat has changed in another tab or on another device. Try again once it is up to date here.`,
    serverUnreachable: t`SillyTavern's server did not answer, so nothing was sent.`,
    mediaFailed: 'cause' in note ? mediaWords(siteName(note.origin), note.cause) : '',
    refused: 'reason' in note ? t`That did not work: ${note.reason}` : '',
    replyFailed:
      'sent' in note && note.sent
        ? t`Your message was sent, but the model did not reply.`
        : t`The model did not reply.`,
  };
  return h(
    'div',
    { class: `note ${note.kind}`, role: 'status' },
    h('span', {}, words[note.kind]),
    note.kind === 'replyFailed' && button(t`Retry the reply`, retryReply),
  );
}

export function deniedNote({ permissions, origins, outsideCode }: Denied, change: () => void): HTMLElement {
  const needs = [
    ...permissions.map(permissionWords),
    ...origins.map(originWords),
    ...(outsideCode ? [t`download its code`] : []),
  ];
  return h(
    'div',
    { class: 'note' },
    button(t`Denied. Change…`, change, { class: 'link' }),
    h('span', {}, t`It may not: ${needs.join(' · ')}`),
  );
}

let forbiddenPictures: HTMLElement | undefined;

/** It is said once, under the newest block that lacks any. */
export function noteForbiddenPictures(root: ShadowRoot, lacksPictures: boolean): void {
  const holder = forbiddenPictures?.isConnected ? (forbiddenPictures.getRootNode() as ShadowRoot) : undefined;
  if (!lacksPictures) return holder === root ? forbiddenPictures?.remove() : undefined;
  if (holder && indexOf(holder.host) > indexOf(root.host)) return;
  const words = t`Pictures from other sites are missing, because SillyTavern forbids them. To see them, press Ext. Media in the character's panel.`;
  root.append((forbiddenPictures ??= h('div', { class: 'note' }, h('span', {}, words))));
}

function mediaWords(site: string, cause: MediaFailure): string {
  switch (cause.kind) {
    case 'unreachable':
      return t`A picture or sound is missing: ${site} did not answer.`;
    case 'tooLarge':
      return t`A picture or sound from ${site} is too large to load.`;
    case 'status':
      return t`A picture or sound is missing: ${site} answered with error ${cause.status}.`;
    case 'notServed':
      return t`A picture or sound is missing: ${site} does not give it out, or points to another site.`;
    case 'secondSite':
      return t`A picture or sound is missing: ${site} must be loaded directly, and an app may do that with only one site.`;
  }
}
