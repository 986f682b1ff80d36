// What the runtime says to the Inspector and the settings, in the reader's words.

import type { Addition, LogEntry, Standing, UiError, Wanted } from '../generated/protocol';
import { t, timeWords, toast, translated } from '../host/api/widgets';
import { causeOf } from '../phrase';
import { Refused } from '../runtime';
import { originWords, permissionWords } from './request-words';
import { h } from './dom';

export function errorWords(error: UiError): string {
  switch (error.kind) {
    case 'invalid':
      return translated(error.cause);
    case 'idChanged':
      return error.id
        ? t`This app's state is saved under the id "${error.id}". Keep that id.`
        : t`This app saved its state without an id, and would lose it by getting one.`;
    case 'libraryFull':
      return t`The library is full (${error.apps} apps, ${error.megabytes} MB). Export and remove an app first.`;
    default:
      return {
        messageChanged: t`The message has changed in the meantime, so Ember has left it alone.`,
        notInMessage: t`The source is not in the message: a regex script or another extension supplied this block. Change it there.`,
        cardScript: t`This is one of the card's scripts. Change it in the card.`,
        translated: t`This message is shown in translation. Show its original text to repair it.`,
        unchanged: t`The source is the same as before.`,
        noLongerAnApp: t`This would no longer be an app, or would change other blocks. Edit the message instead.`,
        nothingToRollBack: t`This block has no repair to roll back.`,
        editedSinceRepair: t`Rolling back would take away what was written after the repair. The Inspector shows the source before the repair, to copy from.`,
        historyUnreadable: t`This message's repair history is from a newer version of Ember, or damaged, and is left untouched.`,
        answerCutOff: t`The model's answer was cut off before the end of the code.`,
        answerWithoutCode: t`The model's answer has no code in it that could run.`,
        answerIsPart: t`The model answered with only a part of the app. Ask again, or edit the source yourself.`,
        codeLeftOut: t`A comment in this source says that code was left out. Put that code back, or take the comment out.`,
        libraryUnreadable: t`The library is from a newer version of Ember, or damaged, and is left untouched.`,
        notInLibrary: t`This app is no longer in the library.`,
        chatChangedElsewhere: t`This chat has changed in another tab or on another device. Close this dialog, and it is brought up to date.`,
      }[error.kind];
  }
}

/** Why something that the user asked for was not done. */
export function failureWords(error: unknown): string {
  if (error instanceof Refused) return error.reason ? errorWords(error.reason) : t`Ember is not running.`;
  return t`Nothing was changed, because SillyTavern's server could not be reached: ${causeOf(error)}`;
}

/** A handler that tells the user if `work` fails. */
export function reportingFailure(work: () => unknown): () => void {
  return () =>
    void new Promise((resolve) => resolve(work())).catch((error: unknown) =>
      toast('error', failureWords(error), { timeOut: 10_000 }),
    );
}

export function addedWords({ title, file }: Addition): string {
  const name = title || t`Untitled app`;
  return file === null ? t`"${name}" is already in the library.` : t`"${name}" is now in the library.`;
}

export function wantedWords(wanted: Wanted): string {
  return wanted.kind === 'origin' ? originWords(wanted.origin) : permissionWords(wanted.permission);
}

export function standingWords(standing: Standing): string {
  return {
    notAsked: t`Not asked yet`,
    allowed: t`Allowed`,
    always: t`Always in this chat`,
    alwaysForCharacter: t`Always for this character`,
    denied: t`Denied`,
  }[standing];
}

export function chatWords(name: string | null): string {
  return name ?? t`Temporary chat`;
}

export function eventRow({ at, app, topic, text }: LogEntry, withApp = false): HTMLElement {
  const topics = {
    frame: t`frame`,
    call: t`call`,
    permission: t`permission`,
    network: t`network`,
    refusal: t`refused`,
    error: t`error`,
    console: t`console`,
  };
  const isFault =
    topic.kind === 'error' ||
    topic.kind === 'refusal' ||
    (topic.kind === 'console' && ['warn', 'error'].includes(topic.level));
  const heading = [timeWords(at, { timeStyle: 'medium' }), withApp && app, topics[topic.kind]]
    .filter(Boolean)
    .join(' · ');
  return h(
    'li',
    { class: isFault ? 'ember-event ember-fault' : 'ember-event' },
    h('small', {}, heading),
    ' ',
    h('samp', {}, translated(text)),
  );
}
