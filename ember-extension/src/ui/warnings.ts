// What the user must be told outside any one app.

import type { Warning } from '../generated/protocol';
import { t, toast } from '../host/widgets';

export function warn(warning: Warning): void {
  const words: Record<Warning, string> = {
    settingsUnreadable: t`Ember's settings are from a newer version, or damaged. They are left untouched, and changes last only until you reload. Update Ember.`,
    chatDataUnreadable: t`This chat's app data is from a newer version of Ember, or damaged. It is left untouched, and apps cannot read or save here. Update Ember.`,
    earlierDataUnreadable: t`Some of Ember 4's data is in a newer format than this version can read. It is left untouched.`,
  };
  toast('warning', words[warning], { timeOut: 15_000 });
}
