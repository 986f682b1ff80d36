// The reader's theme, read from where no style sheet can change it.

export interface Appearance {
  ink: string;
  ground: string;
  accent: string;
  fontSize: string;
}

/** The host writes these on the root element. Computed values would be open to a message's rules. */
export function readerAppearance(): Appearance {
  const setting = (name: string, otherwise: string): string =>
    document.documentElement.style.getPropertyValue(name) || otherwise;
  return {
    ink: setting('--SmartThemeBodyColor', '#dcdcd2'),
    ground: setting('--SmartThemeBlurTintColor', '#171717'),
    accent: setting('--SmartThemeQuoteColor', '#e18a24'),
    fontSize: `calc(${setting('--fontScale', '1')} * 14px)`,
  };
}
