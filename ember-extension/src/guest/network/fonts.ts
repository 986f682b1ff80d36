// Web fonts. Their origins are asked for like any other, but they never hold an app up: text
// shows in the next family until a font has arrived, and for good if it is denied.
//
// A font service's stylesheet lists hundreds of files, one for each weight and range of
// characters. The browser tries the weights that are in use, and the frame's policy makes them
// fail. Each failed face whose characters are shown gets a twin, made from brokered bytes.

import { LINK_ADDRESS } from '../guards/elements';
import { replaceMethod } from '../guards/primitives';
import { remote } from './address';
import { isInUse, watchCharacters } from './characters';
import { mapAddresses, rulesOf } from './css';
import { fetchFont } from './fetch';

const DESCRIPTORS = {
  style: 'font-style',
  weight: 'font-weight',
  stretch: 'font-stretch',
  unicodeRange: 'unicode-range',
  featureSettings: 'font-feature-settings',
} as const;
const MAX_IMPORT_DEPTH = 4;

const NativeFace = FontFace;
/** The `src` of faces that scripts made. */
const scripted = new WeakMap<FontFace, string>();
/** By face and `src`. Says whether the twin was added. */
const twins = new Map<string, Promise<boolean>>();
const replaced = new WeakMap<FontFace, Promise<boolean>>();
const files = new Map<string, Promise<ArrayBuffer>>();
const linked = new WeakMap<Element, { url: string; style?: HTMLStyleElement | undefined }>();
const imported = new WeakMap<Element, Set<string>>();
const importDepth = new WeakMap<Element, number>();

export function installFonts(): void {
  const { fonts } = document;
  for (const type of ['loadingerror', 'loadingdone']) fonts.addEventListener(type, () => void replaceFailedFaces());

  window.FontFace = new Proxy(NativeFace, {
    construct(target, args: unknown[], newTarget) {
      const face = Reflect.construct(target, args, newTarget) as FontFace;
      if (typeof args[1] === 'string') scripted.set(face, args[1]);
      return face;
    },
  });
  replaceMethod(NativeFace.prototype, 'load', (load, face) => {
    return (load(face) as Promise<FontFace>).catch(async (error: unknown) => {
      const src = scripted.get(face) ?? declaredFaces().get(identify(face)) ?? '';
      if (!(await addTwin(face, src)) && remoteFiles(src).length === 0) throw error;
      return face;
    });
  });
  replaceMethod(Object.getPrototypeOf(fonts) as FontFaceSet, 'load', (load, self, ...args: unknown[]) => {
    return (load(self, ...args) as Promise<FontFace[]>).catch(async (error: unknown) => {
      if ((error as Error).name !== 'NetworkError') throw error;
      await replaceFailedFaces();
      return [];
    });
  });
}

async function replaceFailedFaces(): Promise<void> {
  const failed = [...document.fonts].filter((face) => face.status === 'error');
  if (failed.length === 0) return;
  watchCharacters(() => void replaceFailedFaces());
  const needed = failed.filter((face) => !replaced.has(face) && isInUse(face.unicodeRange));
  if (needed.length > 0) {
    const declared = declaredFaces();
    for (const face of needed)
      replaced.set(face, addTwin(face, scripted.get(face) ?? declared.get(identify(face)) ?? ''));
  }
  await Promise.all(failed.flatMap((face) => replaced.get(face) ?? []));
}

/** Browsers differ in whether they quote a family's name. */
const familyOf = (face: FontFace): string => face.family.replace(/[\\"]/g, '');
const identify = (face: FontFace): string =>
  [familyOf(face), face.style, face.weight, face.stretch, face.unicodeRange].join('|');

/** The `src` of each `@font-face` rule, by the face that it declares. */
function declaredFaces(): Map<string, string> {
  const found = new Map<string, string>();
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) {
    if (sheet.href !== null) continue;
    for (const rule of rulesOf(sheet)) {
      if (!(rule instanceof CSSFontFaceRule)) continue;
      const read = (name: string): string => rule.style.getPropertyValue(name);
      const given = Object.entries(DESCRIPTORS).map(([key, name]) => [key, read(name) || undefined]);
      // The browser spells the descriptors of this face as it does those of the rule's own.
      const like = new NativeFace(read('font-family'), 'local(x)', Object.fromEntries(given) as FontFaceDescriptors);
      found.set(identify(like), read('src'));
    }
  }
  return found;
}

function remoteFiles(src: string): string[] {
  const urls: string[] = [];
  mapAddresses(src, (address) => {
    const url = remote(address);
    if (url && !/\.(eot|svg)([?#]|$)/i.test(url)) urls.push(url);
    return undefined;
  });
  return urls;
}

function addTwin(face: FontFace, src: string): Promise<boolean> {
  const add = async (): Promise<boolean> => {
    const descriptors = Object.fromEntries(
      Object.keys(DESCRIPTORS).map((key) => [key, Reflect.get(face, key) as string]),
    );
    for (const url of remoteFiles(src)) {
      // The weights of a variable font share one file.
      if (!files.has(url))
        files.set(
          url,
          fetchFont(url).then((response) => response.arrayBuffer()),
        );
      try {
        document.fonts.add(
          await new NativeFace(familyOf(face), await (files.get(url) as Promise<ArrayBuffer>), descriptors).loaded,
        );
        return true;
      } catch {
        // The next format may do.
      }
    }
    return false;
  };
  const key = identify(face) + src;
  const twin = twins.get(key) ?? add();
  twins.set(key, twin);
  return twin;
}

/** A `style` element with a remote stylesheet's rules, or undefined. */
async function fetchStylesheet(url: string): Promise<HTMLStyleElement | undefined> {
  const response = await fetchFont(url).catch(() => undefined);
  if (!response?.ok) return undefined;
  const style = document.createElement('style');
  style.textContent = mapAddresses(await response.text(), (address) =>
    address.startsWith('#') ? undefined : remote(address, url),
  );
  return style;
}

/** Loads a `link`, or the element that stands in for one. */
export function updateLink(link: Element): void {
  const url = remote(link.getAttribute(LINK_ADDRESS) ?? link.getAttribute('href'));
  const isStylesheet = /\bstylesheet\b/i.test(link.getAttribute('rel') ?? '') || link.getAttribute('as') === 'style';
  if (!url || !isStylesheet || !link.isConnected || linked.get(link)?.url === url) return;
  linked.get(link)?.style?.remove();
  const state = { url, style: undefined as HTMLStyleElement | undefined };
  linked.set(link, state);
  void fetchStylesheet(url).then((style) => {
    if (linked.get(link) !== state) return;
    if (style) link.after((state.style = style));
    link.dispatchEvent(new Event(style ? 'load' : 'error'));
    // Read last, because a common trick has the `load` handler change it.
    if (style) style.media = link.getAttribute('media') ?? '';
  });
}

/** Loads the `@import` rules of a `style` element. */
export function updateImports(owner: HTMLStyleElement): void {
  const depth = importDepth.get(owner) ?? 0;
  if (depth >= MAX_IMPORT_DEPTH) return;
  const done = imported.get(owner) ?? new Set();
  imported.set(owner, done);
  for (const rule of owner.sheet?.cssRules ?? []) {
    if (rule instanceof CSSLayerStatementRule) continue;
    if (!(rule instanceof CSSImportRule)) break;
    const url = remote(rule.href);
    if (!url || done.has(url)) continue;
    done.add(url);
    const media = rule.media.mediaText;
    void fetchStylesheet(url).then((style) => {
      if (!style) return;
      importDepth.set(style, depth + 1);
      owner.before(Object.assign(style, { media }));
    });
  }
}
