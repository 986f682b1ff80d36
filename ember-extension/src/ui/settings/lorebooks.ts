// The way back from what apps have done to lorebooks: in the settings, and before a card is exported.

import { presentAvatars } from '../../host/data/characters';
import { context, currentAvatar, onHostEvent } from '../../host/api/context';
import { hasAppChanges, restoreLorebook } from '../../host/data/lorebook-originals';
import { loadLorebook, lorebooksOf } from '../../host/data/lorebooks';
import { guardCardExports } from '../../host/page/card-export';
import { chosen, t, toast } from '../../host/api/widgets';
import { checkbox, menuButton, part, rows, section, whileShown } from '../controls';
import { h } from '../dom';
import { failureWords, reportingFailure } from '../words';

/** Empty unless an app has changed one. */
export function lorebookSection(): HTMLElement {
  const list = part((names: string[]) => [
    names.length > 0 && section(t`Lorebooks that apps have changed`, rows(names.map(bookRow), '')),
  ]);
  const update = (): void => {
    if (list.element.offsetWidth > 0) void changedBooks().then((names) => list.show(names));
  };
  whileShown(list.element, () => undefined, update);
  for (const name of ['CHAT_CHANGED', 'WORLDINFO_UPDATED']) onHostEvent(name, update);
  return list.element;
}

/** The host puts a character's lorebook into the card that it exports. */
export function warnOfPlayInExports(): void {
  const mayExport = async (): Promise<boolean> => {
    const name = lorebooksOf(currentAvatar()).primary;
    if (name === null || !hasAppChanges(await loadLorebook(name))) return true;
    const warning = t`Apps have changed the lorebook "${name}" during play, and it goes out with the card. It may hold your own words.`;
    return offerRestore(name, t`Restore and export`, { warning, orElse: t`Export as it is` });
  };
  guardCardExports(() =>
    mayExport().catch((error: unknown) => {
      toast('error', t`The card was not exported: ${failureWords(error)}`);
      return false;
    }),
  );
}

async function changedBooks(): Promise<string[]> {
  const bound = presentAvatars().flatMap((avatar) => Object.values(lorebooksOf(avatar)).flat());
  const names = [...new Set(bound)].filter((name) => name !== null);
  const files = await Promise.all(names.map((name) => context().loadWorldInfo(name)));
  return names.filter((_, index) => hasAppChanges(files[index]));
}

function bookRow(name: string): HTMLElement {
  return h(
    'li',
    { class: 'ember-row' },
    h('div', {}, h('b', {}, h('bdi', {}, name))),
    menuButton(
      t`Restore`,
      'rotate-left',
      reportingFailure(() => offerRestore(name, t`Restore`)),
    ),
  );
}

/** False if the user cancels. */
async function offerRestore(name: string, yes: string, more?: { warning: string; orElse: string }): Promise<boolean> {
  let keepsCopy = true;
  const content = h(
    'div',
    {},
    more && h('p', {}, more.warning),
    h(
      'p',
      {},
      t`Restoring "${name}" takes out what apps have written and puts back what they removed. What you have written there yourself stays.`,
    ),
    checkbox(t`Keep the played version as a separate lorebook`, keepsCopy, (checked) => (keepsCopy = checked)),
  );
  const choice = await chosen(content, more ? [yes, more.orElse] : [yes]);
  if (choice !== 0) return choice !== undefined;
  const restored = await restoreLorebook(name, keepsCopy ? t`${name} (played)` : undefined);
  if (!restored) toast('error', t`This lorebook is from a newer version of Ember, or damaged, and is left untouched.`);
  else if (restored.copy === undefined) toast('success', t`"${name}" is restored.`);
  else toast('success', t`"${name}" is restored. The played version is in "${restored.copy}".`);
  return restored !== undefined;
}
