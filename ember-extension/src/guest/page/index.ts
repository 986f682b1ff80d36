// Imitates what the sandbox takes away from an ordinary page.

import { boot } from '../channel';
import { removeUnusableFeatures } from './absent';
import { installButtons } from './buttons';
import { installClipboard } from './clipboard';
import { installDialogs } from './dialogs';
import { installEscape } from './escape';
import { installForms } from './forms';
import { installFullScreen } from './full-screen';
import { installHistory } from './history';
import { installLeave } from './leave';
import { installLinks } from './links';
import { installLocation } from './location';
import { installNotices } from './notice';
import { installScrollIntoView } from './scroll-into-view';
import scrolling from './scrolling.css';
import { installStorage } from './storage';

export { onLeave } from './leave';

export function installPage(): void {
  installNotices();
  installDialogs();
  installEscape();
  installFullScreen();
  installHistory();
  installLocation();
  installLeave();
  installLinks();
  installForms();
  installScrollIntoView();
  installStorage();
  installClipboard();
  removeUnusableFeatures();
  if (boot.buttons) installButtons();

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(scrolling);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}
