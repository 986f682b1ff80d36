// Gives the app the theme's colours and font.

import type { Theme } from '../frames/envelope';
import inks from '../ui/contrast.css';
import { boot, on } from './channel';
import { installControls } from './controls';
import defaults from './look.css';

export let theme = boot.theme;

export function installLook(): void {
  // An element and not an adopted sheet: the first layer to be named is the weakest.
  const style = document.head.appendChild(document.createElement('style'));
  const apply = (next: Theme): void => {
    theme = next;
    style.textContent = `${defaults}${inks}:root{--ember-text:${theme.color};--ember-accent:${theme.accent};
      --ember-emphasis:${theme.emphasis};--ember-border:${theme.border};--ember-ground:${theme.ground};
      --ember-font:${theme.fontFamily};--ember-font-size:${theme.fontSize};--ember-stage:${String(theme.stage)}px}`;
  };
  apply(theme);
  installControls(style);
  on('theme', (message) => {
    apply(message.theme);
    // For what is drawn on a canvas, which no style sheet reaches.
    dispatchEvent(new Event('themechange'));
  });
  on('fonts', ({ fonts }) => {
    for (const { family, weight, file } of fonts) {
      document.fonts.add(new FontFace(family, `url(${URL.createObjectURL(file)})`, { weight, display: 'swap' }));
    }
  });
}
