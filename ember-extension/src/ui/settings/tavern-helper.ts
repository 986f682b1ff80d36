// Leaving a character's front ends to Tavern Helper.

import { characterName, presentAvatars } from '../../host/data/characters';
import {
  isHelperLoaded,
  letHelperFindFrontEnds,
  runsAnyScriptInHelper,
  setScriptsInHelper,
} from '../../host/neighbours/tavern-helper';
import { confirmed, t, toast } from '../../host/api/widgets';
import { checkbox, hint, part, section, whileShown } from '../controls';
import { changeOptions, currentSettings, followCharacters } from './options';

type Row = [avatar: string, name: string, left: boolean];

/** Empty without Tavern Helper. A character who has been left to it is listed in every chat. */
export function tavernHelperSection(): HTMLElement {
  const switches = part((rows: Row[]) => [
    rows.length > 0 &&
      section(
        t`Tavern Helper`,
        ...rows.map(leaveSwitch),
        hint(t`Tavern Helper runs front ends without a sandbox. They can read your API keys and every chat.`),
      ),
  ]);
  whileShown(switches.element, () => {
    const left = currentSettings().options.leftToHelper;
    switches.show(
      [...new Set([...(isHelperLoaded() ? presentAvatars() : []), ...left])].flatMap((avatar) => {
        const name = characterName(avatar);
        return name === undefined ? [] : [[avatar, name, left.includes(avatar)]];
      }),
    );
  });
  followCharacters('leftToHelper');
  return switches.element;
}

export function takeOverFromHelper(avatar: string): void {
  changeOptions(({ leftToHelper }) => ({ leftToHelper: leftToHelper.filter((each) => each !== avatar) }));
  if (presentAvatars().includes(avatar) && runsAnyScriptInHelper() && !setScriptsInHelper(false))
    toast('info', t`Switch off this character's scripts in Tavern Helper's settings, and Ember will run them.`);
}

function leaveSwitch([avatar, name, left]: Row): HTMLElement {
  const change = async (wanted: boolean): Promise<void> => {
    if (!wanted) return takeOverFromHelper(avatar);
    const warning = t`The scripts and front ends of ${name} will run without a sandbox. They can then read your API keys and every chat, and act as you.`;
    if (!(await confirmed(warning, t`Leave them to Tavern Helper`))) {
      (label.querySelector('input') as HTMLInputElement).checked = false;
      return;
    }
    changeOptions(({ leftToHelper }) => ({ leftToHelper: [...leftToHelper, avatar] }));
    if (presentAvatars().includes(avatar)) setScriptsInHelper(true);
    letHelperFindFrontEnds();
  };
  const label = checkbox(t`Leave ${name} to Tavern Helper`, left, (wanted) => void change(wanted));
  return label;
}
