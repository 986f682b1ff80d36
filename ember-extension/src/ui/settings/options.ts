// The switches, and the model's guide.

import type { Options, SettingsView } from '../../generated/protocol';
import { characterName, presentAvatars } from '../../host/data/characters';
import { countTokens } from '../../host/prompt/model';
import { onCharacterChange } from '../../host/page/page-changes';
import { confirmed, t } from '../../host/api/widgets';
import { startOver } from '../../page/watch';
import { decode, encode, withEngine } from '../../runtime';
import { actions, checkbox, folded, hint, menuButton, part, whileShown } from '../controls';
import { h, type Child } from '../dom';

type Switch = { [Name in keyof Options]: Options[Name] extends boolean ? Name : never }[keyof Options];

const TYPING_PAUSE_MS = 600;

export function currentSettings(): SettingsView {
  return decode(withEngine((engine) => engine.settings()));
}

export function changeOptions(change: (options: Options) => Partial<Options>): void {
  const { options } = currentSettings();
  if (withEngine((engine) => engine.setOptions(encode({ ...options, ...change(options) })))) startOver();
}

/** Keeps a list of avatars in step with characters. The next card of a deleted one's name gets its avatar. */
export function followCharacters(list: 'guideOffFor' | 'guideOnFor' | 'leftToHelper'): void {
  onCharacterChange((change) => {
    const [before, after] = change.kind === 'characterRenamed' ? [change.from, [change.to]] : [change.character, []];
    const avatars = currentSettings().options[list];
    if (avatars.includes(before))
      changeOptions(() => ({ [list]: avatars.flatMap((avatar) => (avatar === before ? after : avatar)) }));
  });
}

export function optionControls(current: SettingsView): Child[] {
  const { options } = current;
  const showing: ((options: Options) => unknown)[] = [];
  const toggle = (name: Switch, label: string, isInverse = false): HTMLElement => {
    const box = checkbox(label, options[name] !== isInverse, (on) =>
      changeOptions(() => ({ [name]: on !== isInverse })),
    );
    showing.push((now) => ((box.querySelector('input') as HTMLInputElement).checked = now[name] !== isInverse));
    return box;
  };

  const mode = h(
    'select',
    { class: 'text_pole', id: 'ember-html-mode' },
    new Option(t`AI messages only`),
    new Option(t`AI and user messages`),
  );
  mode.selectedIndex = Number(options.staticHtmlInUserMessages);
  mode.addEventListener('change', () => changeOptions(() => ({ staticHtmlInUserMessages: mode.selectedIndex === 1 })));
  // Another tab or device may change them.
  whileShown(mode, () => {
    const now = currentSettings().options;
    showing.forEach((show) => show(now));
    if (document.activeElement !== mode) mode.selectedIndex = Number(now.staticHtmlInUserMessages);
  });

  return [
    toggle('runApps', t`Stop all apps`, true),
    toggle('plainButtons', t`Buttons without code send their text`),
    toggle('staticHtml', t`Secure HTML renderer`),
    h('div', { class: 'ember-field' }, h('label', { for: mode.id }, t`Secure HTML processing`), mode),
    toggle('guide', t`Inject compact instructions`),
    guideSwitches(),
    guideEditor(current),
  ];
}

/** A switch for each character of the open chat, and for any other that the user has switched. */
function guideSwitches(): HTMLElement {
  const change = (avatar: string, on: boolean): void => {
    const isDefault = on !== currentSettings().decliningGuide.includes(avatar);
    const listed = (list: string[], has: boolean): string[] => [
      ...list.filter((it) => it !== avatar),
      ...(has && !isDefault ? [avatar] : []),
    ];
    changeOptions(({ guideOnFor, guideOffFor }) => ({
      guideOnFor: listed(guideOnFor, on),
      guideOffFor: listed(guideOffFor, !on),
    }));
  };
  const switches = part((characters: [avatar: string, name: string, on: boolean][]) =>
    characters.map(([avatar, name, on]) => checkbox(t`Inject them for ${name}`, on, (on) => change(avatar, on))),
  );
  switches.element.classList.add('ember-indented');
  whileShown(switches.element, () => {
    const { options, decliningGuide } = currentSettings();
    const { guideOnFor: on, guideOffFor: off } = options;
    switches.show(
      [...new Set([...presentAvatars(), ...off, ...on])].flatMap((avatar) => {
        const name = characterName(avatar);
        const isOn = !off.includes(avatar) && (on.includes(avatar) || !decliningGuide.includes(avatar));
        return name === undefined ? [] : [[avatar, name, isOn]];
      }),
    );
  });
  followCharacters('guideOffFor');
  followCharacters('guideOnFor');
  return switches.element;
}

function guideEditor({ options, guide, earlierGuide }: SettingsView): HTMLElement {
  const editor = h('textarea', { class: 'text_pole ember-guide', rows: '9', 'aria-label': t`The instructions` });
  editor.value = options.guideText ?? guide;
  const tokens = hint();
  let typing: number | undefined;
  let counted: string | undefined;

  const count = (): void => {
    const text = editor.value.trim() || guide;
    if (text === counted) return;
    counted = text;
    countTokens(text).then(
      (count) => text === counted && (tokens.textContent = t`${count} tokens`),
      () => (tokens.textContent = ''),
    );
  };
  const save = (): void => {
    clearTimeout(typing);
    changeOptions(() => ({ guideText: editor.value }));
  };
  const replace = async (text: string): Promise<void> => {
    const isOwn = ![guide, earlierGuide?.trim(), ''].includes(editor.value.trim());
    if (isOwn && !(await confirmed(t`Replace the instructions that you wrote?`, t`Replace`))) return;
    editor.value = text;
    save();
  };
  editor.addEventListener('input', () => {
    clearTimeout(typing);
    typing = setTimeout(save, TYPING_PAUSE_MS);
  });
  editor.addEventListener('change', save);
  // Counting can take a request, so it waits until somebody looks.
  const details = folded(
    t`Instructions for the model`,
    editor,
    actions(
      menuButton(t`Reset`, 'rotate-left', () => void replace(guide)),
      earlierGuide !== null && menuButton(t`Use Ember 3's text`, null, () => void replace(earlierGuide)),
      tokens,
    ),
  );
  let shown = options.guideText;
  whileShown(details, () => {
    const { guideText } = currentSettings().options;
    if (guideText !== shown && document.activeElement !== editor) editor.value = (shown = guideText) ?? guide;
    if (details.open) count();
  });
  return details;
}
