// Tells the reader, once, that this browser leaves an app one way out, and how to close it.

import { isServing } from '../../frames/serving';
import { t } from '../../host/api/widgets';
import { actions, hint, menuButton, section } from '../controls';
import { h } from '../dom';

/** In this browser and for this address, since it is true of no other. */
const SEEN = 'ember.open-channel.seen';
/** The first Chromium that obeys the worker's `Connection-Allowlist`. */
const CLOSED_SINCE = 152;

export function openChannelNotice(): HTMLElement | undefined {
  const chromium = Number(/Chrome\/(\d+)/.exec(navigator.userAgent)?.[1]);
  if (!chromium || (isServing() && chromium >= CLOSED_SINCE) || localStorage.getItem(SEEN)) return undefined;
  const dismiss = (): void => {
    localStorage.setItem(SEEN, '1');
    notice.remove();
  };
  const notice = section(
    isSecureContext ? t`One gap in this browser` : t`One gap over plain HTTP`,
    h(
      'p',
      {},
      t`Here a hostile app can make the browser connect to a site before Ember stops it. That site learns your IP address and some of what the app can see. It cannot get your keys.`,
    ),
    hint(t`To close the gap, turn off “Preload pages” in the browser's settings, or use Firefox.`),
    hint(t`Reaching SillyTavern over HTTPS closes it too, in an up-to-date browser.`),
    actions(menuButton(t`Got it`, null, dismiss)),
  );
  return notice;
}
