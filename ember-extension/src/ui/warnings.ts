// What the user must be told outside any one app.

import type { Warning } from '../generated/protocol';
import { t, toast } from '../host/api/widgets';

export function warn(warning: Warning): void {
  const cause = 'cause' in warning ? warning.cause : '';
  const words: Record<Warning['kind'], string> = {
    settingsUnreadable: t`Ember's settings are from a newer version. They are left untouched, and changes last only until you reload. Update Ember.`,
    answersUnreadable: t`Your answers to apps are from a newer version of Ember, or damaged. They are left untouched, and new ones last only until you reload.`,
    chatDataUnreadable: t`This chat's app data is from a newer version of Ember, or damaged. It is left untouched, and apps cannot read or save here. Update Ember.`,
    earlierDataUnreadable: t`Some of Ember 4's data is in a newer format than this version can read. It is left untouched.`,
    chatChangedElsewhere: t`This chat has changed in another tab or on another device. Try again once it is up to date here.`,
    chatNotSaved: t`The chat could not be saved (${cause}). Ember keeps trying, and what apps have saved is kept in this browser.`,
    chatNotLoaded: t`This chat has changed in another tab or on another device, and could not be loaded (${cause}). Ember keeps trying, and saves nothing over it.`,
    fileNotReached: t`Ember's files on the server could not be reached (${cause}). Ember keeps trying, and keeps your answers, options and variables in this browser.`,
    fileUnreadable: t`One of Ember's files on the server is from a newer version, or damaged. It is left untouched, and nothing can be stored in it.`,
    outsideCodeNotKept: t`Downloaded code could not be kept (${cause}). It runs until you reload.`,
    outsideCodeUnread: t`SillyTavern's server did not give Ember its downloaded code (${cause}). Apps that need it start once it does.`,
    journalUnavailable: t`This browser does not let Ember store data (${cause}), so apps cannot save.`,
  };
  toast('warning', words[warning.kind], { timeOut: 15_000 });
}
