// `alert`, `confirm` and `prompt`.
//
// Only the browser's own dialogs can make a script wait, so an app that asks questions has
// `allow-modals`. Those dialogs hold up all of SillyTavern. The app therefore never gets the
// real functions, and what decides here keeps to the rules of guards/primitives.ts.

import { phrase } from '../../phrase';
import { boot } from '../channel';
import { log } from '../console';
import { listenFirst } from '../guards/listeners';
import { text } from '../guards/primitives';
import { onGesture } from '../input';
import { AppStopped } from '../loader/errors';
import { resetLoopGuard } from '../loader/loops';
import { isLeaving } from './leave';
import { showMessage, showNotice } from './notice';
import { watchVisibility } from './visibility';

/** Start-up ends this long after `load`. */
const START_UP_MS = 1000;
/** This soon after a press or an answer, the reader is evidently looking at the app. */
const ATTENTION_MS = 1000;
/** After this many questions or cancelled ones in a row, the reader is offered a way out. */
const MAX_ASKED = 10;
const MAX_CANCELLED = 3;
/** A script that is refused this often is asking until it gets an answer. */
const MAX_REFUSED = 100;

const nativeConfirm = confirm.bind(window);
const nativePrompt = prompt.bind(window);
const now = performance.now.bind(performance);
const later = setTimeout.bind(window);

export function installDialogs(): void {
  const ask = boot.page.dialogs ? limitedAsking() : explainMissingDialogs;
  window.alert = (message: unknown = '') => showMessage(String(message));
  window.confirm = (message: unknown = '') => ask(text(message), nativeConfirm) ?? false;
  window.prompt = (message: unknown = '', value: unknown = '') => {
    const suggestion = text(value);
    return ask(text(message), (question) => nativePrompt(question, suggestion));
  };
}

/** Puts a question by calling `open`. Gives null if it may not be put now. */
type Ask = <Answer>(question: string, open: (text: string) => Answer) => Answer | null;

function limitedAsking(): Ask {
  const { words, startedByUser } = boot;
  const isVisible = watchVisibility();
  let startingUp = true;
  let attendedAt = -Infinity;
  // All since the reader's last press in the app.
  let run = { asked: 0, cancelled: 0, refused: 0, silenced: false };

  listenFirst('load', ({ isTrusted }) => isTrusted && later(() => (startingUp = false), START_UP_MS));
  onGesture(() => {
    startingUp = false;
    attendedAt = now();
    run = { asked: 0, cancelled: 0, refused: 0, silenced: false };
  });

  const mayAsk = (): boolean => {
    if (run.silenced || isLeaving()) return false;
    if (startingUp ? !startedByUser : !isVisible() && now() - attendedAt > ATTENTION_MS) return false;
    if (run.asked < MAX_ASKED && run.cancelled < MAX_CANCELLED) return true;
    run = { asked: 0, cancelled: 0, refused: 0, silenced: !nativeConfirm(words.keepAsking) };
    resetLoopGuard();
    return !run.silenced;
  };

  const refuse = (question: string): null => {
    if (++run.refused > MAX_REFUSED) throw new AppStopped('The script was stopped because it went on asking.');
    if (run.refused > 1) return null;
    log('warn', phrase`The question "${question}" counts as cancelled, since the reader is not using this app.`);
    if (startingUp && !startedByUser) {
      const actions = { [words.restartAndAnswer]: () => location.reload(), [words.close]: () => undefined };
      showNotice({ text: `${words.appAsks} ${question}`, actions });
    }
    return null;
  };

  return (question, open) => {
    if (!mayAsk()) return refuse(question);
    run.asked += 1;
    const answer = open(`${words.appAsks}\n\n${question}`);
    run.cancelled = answer === false || answer === null ? run.cancelled + 1 : 0;
    attendedAt = now();
    resetLoopGuard();
    return answer;
  };
}

function explainMissingDialogs(question: string): null {
  log('warn', phrase`The question "${question}" counts as cancelled. To ask it, call confirm or prompt by that name.`);
  return null;
}
