// Starts Tailwind. Cards written for version 3 assign `tailwind.config` and use its opacity classes,
// and version 4 takes both as CSS.

import { withNonces } from '../../frames/nonce';
import { boot } from '../channel';
import { scriptUrl } from './outside';

const START = '__emberTailwind';

/** For each key of the theme, the prefix of its custom properties. */
const NAMESPACES: Record<string, string> = {
  animation: 'animate',
  backgroundImage: 'background-image',
  borderRadius: 'radius',
  boxShadow: 'shadow',
  colors: 'color',
  fontFamily: 'font',
  fontSize: 'text',
  letterSpacing: 'tracking',
  lineHeight: 'leading',
  screens: 'breakpoint',
  spacing: 'spacing',
};

/** For each utility that version 3 could make translucent with a second class, what it colours. */
const TRANSLUCENT = { bg: 'background-color', text: 'color', border: 'border-color' };

/** `bg-opacity-50` and its like, which version 4 has dropped. */
const OPACITIES = Object.entries(TRANSLUCENT).map(([name, property]) => {
  const opacity = `--tw-${name}-opacity`;
  return `@property ${opacity}{syntax:"*";inherits:false}
@utility ${name}-opacity-*{${opacity}:calc(--value(integer) * 1%)}
@utility ${name}-*{&[class*="${name}-opacity-"]{${property}:color-mix(in srgb, --value(--color-*, [color]) var(${opacity}, 100%), transparent)}}`;
});

interface Config {
  darkMode?: unknown;
  theme?: { extend?: object };
}

/**
 * Tailwind takes as long to start as all else together. The parser waits for a script with an
 * address, so Tailwind gets a task of its own and a phone can scroll in between, and it still runs
 * before the author's markup. Call this before the guards, which never write to the parser.
 */
export function pauseForTailwind(): void {
  if (!boot.page.setups.some(({ alias }) => alias === 'tailwind')) return;
  document.write(withNonces(`<script src="${scriptUrl(`${START}()`)}"></script>`));
}

export function installTailwind(load: () => void): void {
  installConfig();
  Reflect.set(window, START, () => {
    Reflect.deleteProperty(window, START);
    document.currentScript?.remove();
    load();
  });
}

function installConfig(): void {
  const style = document.createElement('style');
  style.setAttribute('type', 'text/tailwindcss');
  let current: Config = {};
  const tailwind = {
    get config() {
      return current;
    },
    set config(config: Config) {
      current = config;
      style.textContent = toCss(config);
      document.head.append(style);
    },
  };
  tailwind.config = {};
  Reflect.set(window, 'tailwind', tailwind);
}

function toCss({ darkMode, theme }: Config): string {
  const sections: [string, unknown][] = [...Object.entries(theme ?? {}), ...Object.entries(theme?.extend ?? {})];
  const declarations = sections.map(([key, values]) => {
    if (key === 'keyframes') return rules(values, '@keyframes ');
    const namespace = NAMESPACES[key];
    return namespace === undefined ? '' : properties(`--${namespace}`, values);
  });
  const dark = darkMode === 'class' || darkMode === 'selector' ? '@custom-variant dark (&:where(.dark, .dark *));' : '';
  return `${dark}@theme{${declarations.join('')}}${OPACITIES.join('')}`;
}

function properties(name: string, value: unknown): string {
  if (Array.isArray(value)) return `${name}:${name.startsWith('--font') ? value.join() : String(value[0])};`;
  if (typeof value === 'string') return `${name}:${value};`;
  const members = Object.entries(Object(value) as object);
  return members.map(([key, inner]) => properties(key === 'DEFAULT' ? name : `${name}-${key}`, inner)).join('');
}

function rules(block: unknown, prefix = ''): string {
  const written = Object.entries(Object(block) as object).map(([key, value]) => {
    if (typeof value === 'object') return `${prefix}${key}{${rules(value)}}`;
    return `${key.replace(/[A-Z]/g, '-$&').toLowerCase()}:${String(value)};`;
  });
  return written.join('');
}
