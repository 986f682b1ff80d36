// The runtime's reports, in the reader's words.

import type { LogEntry, Obstacle, Report, Standing, Wish } from '../generated/protocol';
import { t, toast } from '../host/widgets';
import { permissionWords, siteName } from './ask';
import { h } from './dom';

export function obstacleWords(obstacle: Obstacle, detail = ''): string {
  const words: Record<Obstacle, string> = {
    invalid: detail,
    messageChanged: t`The message has changed in the meantime, so Ember has left it alone.`,
    notInMessage: t`The source is not in the message: a regex script or another extension supplied this block. Change it there.`,
    translated: t`This message is shown in translation. Show its original text to repair it.`,
    unchanged: t`The source is the same as before.`,
    noLongerAnApp: t`This would no longer be an app, or would change other blocks. Edit the message instead.`,
    idChanged: detail ? t`This app's state is saved under the id "${detail}". Keep that id.` : t`This app saved its state without an id, and would lose it by getting one.`,
    nothingToRollBack: t`This block has no repair to roll back.`,
    laterRepair: t`Another block of this message was repaired later. Roll that back first.`,
    historyUnreadable: t`This message's repair history is from a newer version of Ember, or damaged, and is left untouched.`,
    answerCutOff: t`The model's answer was cut off before the end of the code.`,
    answerWithoutCode: t`The model's answer has no code in it.`,
    libraryFull: t`The library is full (${detail}). Export and remove an app first.`,
    settingsUnreadable: t`Ember's settings are from a newer version, or damaged, so nothing can be saved.`,
  };
  return words[obstacle];
}

/** Why an errand did not give what was wanted. */
export function failureWords(report: Report | undefined): string {
  return report?.kind === 'refused' ? obstacleWords(report.obstacle, report.detail) : t`Ember is not running.`;
}

/** The report if it is of this kind. Otherwise the user is told why not. */
export function expect<Kind extends Report['kind']>(kind: Kind, report: Report | undefined): Extract<Report, { kind: Kind }> | undefined {
  if (report?.kind === kind) return report as Extract<Report, { kind: Kind }>;
  toast('error', failureWords(report), { timeOut: 10_000 });
  return undefined;
}

export function addedWords({ title, new: isNew }: Extract<Report, { kind: 'added' }>): string {
  return isNew ? t`"${title}" is now in the library.` : t`"${title}" is already in the library.`;
}

export function wishWords({ key, isOrigin }: Wish): string {
  return isOrigin ? t`contact ${siteName(key)}` : permissionWords(key);
}

export function standingWords(standing: Standing): string {
  return { notAsked: t`Not asked yet`, allowed: t`Allowed`, always: t`Always in this chat`, denied: t`Denied` }[standing];
}

export function eventRow({ at, app, topic, text }: LogEntry, withApp = false): HTMLElement {
  const topics = { frame: t`frame`, call: t`call`, permission: t`permission`, network: t`network`, refusal: t`refused`, error: t`error`, console: t`console` };
  const isFault = topic.kind === 'error' || topic.kind === 'refusal' || (topic.kind === 'console' && ['warn', 'error'].includes(topic.level));
  const heading = [new Date(at).toLocaleTimeString(), withApp && app, topics[topic.kind]].filter(Boolean).join(' · ');
  return h('li', { class: isFault ? 'ember-event ember-fault' : 'ember-event' }, h('small', {}, heading), ' ', h('samp', {}, text));
}
