// The switches, and the model's guide.

import type { Options, SettingsView } from '../../generated/protocol';
import { characterName, presentAvatars } from '../../host/characters';
import { countTokens } from '../../host/model';
import { onCharacterChange } from '../../host/page-changes';
import { confirmed, t } from '../../host/widgets';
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
export function followCharacters(list: 'guideOffFor' | 'leftToHelper'): void {
  onCharacterChange((change) => {
    const [before, after] = change.kind === 'characterRenamed' ? [change.from, [change.to]] : [change.character, []];
    const avatars = currentSettings().options[list];
    if (avatars.includes(before))
      changeOptions(() => ({ [list]: avatars.flatMap((avatar) => (avatar === before ? after : avatar)) }));
  });
}

export function optionControls(current: SettingsView): Child[] {
  const { options } = current;
  const toggle = (name: Switch, label: string): HTMLElement =>
    checkbox(label, options[name], (on) => changeOptions(() => ({ [name]: on })));

  const mode = h(
    'select',
    { class: 'text_pole', id: 'ember-html-mode' },
    new Option(t`AI messages only`),
    new Option(t`AI and user messages`),
  );
  mode.selectedIndex = Number(options.staticHtmlInUserMessages);
  mode.addEventListener('change', () => changeOptions(() => ({ staticHtmlInUserMessages: mode.selectedIndex === 1 })));

  return [
    checkbox(t`Stop all apps`, !options.runApps, (stopped) => changeOptions(() => ({ runApps: !stopped }))),
    toggle('plainButtons', t`Buttons without code send their text`),
    toggle('staticHtml', t`Secure HTML renderer`),
    h('div', { class: 'ember-field' }, h('label', { for: mode.id }, t`Secure HTML processing`), mode),
    toggle('guide', t`Inject compact instructions`),
    characterSwitches('guideOffFor', (name) => t`Inject them for ${name}`),
    guideEditor(current),
  ];
}

/** A switch for each character of the open chat, and for any other whose switch is off. */
function characterSwitches(list: 'guideOffFor', label: (name: string) => string): HTMLElement {
  const switches = part((characters: [avatar: string, name: string, on: boolean][]) =>
    characters.map(([avatar, name, on]) =>
      checkbox(label(name), on, (on) =>
        changeOptions((options) => ({
          [list]: [...options[list].filter((it) => it !== avatar), ...(on ? [] : [avatar])],
        })),
      ),
    ),
  );
  switches.element.classList.add('ember-indented');
  whileShown(switches.element, () => {
    const off = currentSettings().options[list];
    switches.show(
      [...new Set([...presentAvatars(), ...off])].flatMap((avatar) => {
        const name = characterName(avatar);
        return name === undefined ? [] : [[avatar, name, !off.includes(avatar)]];
      }),
    );
  });
  followCharacters(list);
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
  whileShown(details, () => details.open && count());
  return details;
}
