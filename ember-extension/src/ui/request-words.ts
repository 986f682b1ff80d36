// A request to the reader, in the reader's words.

import { permissionWords as wordsOf } from '../generated/ember_wasm';
import type { Choice, ConsentRequest, ConsentTopic, Holder, Leak, Permission } from '../generated/protocol';
import { t, translated } from '../host/api/widgets';
import { decode } from '../runtime';
import { button, h, type Child } from './dom';

export function permissionWords(permission: Permission): string {
  return translated(decode(wordsOf(permission)));
}

export function lorebookWords(names: string[]): string {
  return t`Lorebooks: ${names.map((name) => `“${name}”`).join(', ')}`;
}

export function siteName(origin: string): string {
  return origin.replace(/^https:\/\//, '');
}

/** The answers about origins include those about a whole site's pictures. */
export function originWords(origin: string): string {
  const site = /^media:(.*)/.exec(origin)?.[1];
  return site === undefined
    ? t`contact ${siteName(origin)}`
    : t`restart, and load pictures and sound directly from ${siteName(site)} and its subdomains, which may see your cookies for that site`;
}

export function requestPanel({ about }: ConsentRequest, answer: (choice: Choice) => void): HTMLElement {
  const [yes, no] = about.kind === 'turn' ? [about.old ? t`Send anyway` : t`Send`, t`Cancel`] : [t`Allow`, t`Deny`];
  const buttons = [button(yes, () => answer('allow'), { class: 'primary' }), button(no, () => answer('deny'))];
  if (about.kind === 'permissions' && about.always)
    buttons.push(button(t`Always in this chat`, () => answer('always')));
  if (about.kind === 'permissions' && about.alwaysForCharacter)
    buttons.push(button(t`Always for this character`, () => answer('alwaysForCharacter')));

  const attributes = { class: 'panel ask', role: 'group', 'aria-label': t`Request from an app`, tabindex: '-1' };
  return h('div', attributes, ...question(about), h('div', { class: 'buttons' }, ...buttons));
}

function leakWords(leak: Leak): string {
  return leak === 'alone'
    ? t`It reads your story and uses the internet, so it could send the story there.`
    : t`In this chat one app reads your story and another uses the internet. Together they could send the story there.`;
}

function askerWords(holder: Holder | null, card: string | null): string {
  if (holder?.kind === 'lorebook') return t`The templates of the lorebook ${holder.name} ask to:`;
  if (holder?.kind === 'preset') return t`The templates of the preset ${holder.name} ask to:`;
  return card === null ? t`This app asks to:` : t`The card ${card} asks to:`;
}

function question(about: ConsentTopic): Child[] {
  switch (about.kind) {
    case 'permissions': {
      const { permissions, origins, lorebooks, leak, always, holder, card, text } = about;
      const named = permissions.filter((permission) => permission !== 'network.fetch' || origins.length === 0);
      const needs = [...named.map(permissionWords), ...origins.map(originWords)];
      return [
        h('p', {}, askerWords(holder, card)),
        h('ul', {}, ...needs.map((need) => h('li', {}, need))),
        lorebooks.length > 0 && h('p', {}, lorebookWords(lorebooks)),
        text && h('p', { class: 'scope' }, t`It will send:`),
        text && h('blockquote', {}, text),
        leak && h('p', { class: 'caution' }, leakWords(leak)),
        card !== null &&
          h('p', { class: 'scope' }, t`Your answer holds for its scripts and front ends, in all its chats.`),
        always && h('p', { class: 'scope' }, t`“Always” also covers later apps, and lets apps save their own data.`),
        holder && card === null && h('p', { class: 'scope' }, t`They have no network. Your answer holds in all chats.`),
      ];
    }
    case 'turn':
      return [
        h(
          'p',
          {},
          about.old
            ? t`The story has moved on since this message. Answer it now?`
            : t`This app wants to go on with the story for you.`,
        ),
        about.text && h('blockquote', {}, about.text),
      ];
    case 'outsideCode':
      return [
        h('p', {}, t`This needs code from ${about.origins.map(siteName).join(', ')}.`),
        h(
          'p',
          {},
          t`Ember can download it once, with all that it imports, and keep that copy. It runs in the sandbox, and changes only when you update it.`,
        ),
        h(
          'details',
          {},
          h('summary', {}, t`Files: ${about.addresses.length}`),
          h('ul', { style: 'overflow-wrap: anywhere' }, ...about.addresses.map((address) => h('li', {}, address))),
          h(
            'p',
            {},
            t`If it needs a library that your Ember lacks, that comes from jsDelivr or, failing that, from JSDMirror or unpkg.`,
          ),
        ),
      ];
    case 'download':
      return [
        h(
          'p',
          {},
          t`This app needs ${about.libraries.join(', ')}. Ember can download that once from ${siteName(about.origins[0] ?? '')}, check it and keep it.`,
        ),
        about.origins.length > 1 &&
          h('p', { class: 'scope' }, t`If that fails, it tries ${about.origins.slice(1).map(siteName).join(', ')}.`),
      ];
  }
}
