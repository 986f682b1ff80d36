// The way back from what apps have done to the lorebooks of the open chat.

import { restoredLorebook } from '../../generated/ember_wasm';
import type { JsonValue } from '../../generated/protocol';
import { presentAvatars } from '../../host/data/characters';
import { context, onHostEvent } from '../../host/api/context';
import { loadLorebook, lorebooksOf, saveLorebook } from '../../host/data/lorebooks';
import { confirmed, t, toast } from '../../host/api/widgets';
import { menuButton, part, rows, section, whileShown } from '../controls';
import { h } from '../dom';
import { reportingFailure } from '../words';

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

async function changedBooks(): Promise<string[]> {
  const bound = presentAvatars().flatMap((avatar) => Object.values(lorebooksOf(avatar)).flat());
  const names = [...new Set(bound)].filter((name) => name !== null);
  const files = await Promise.all(names.map((name) => context().loadWorldInfo(name)));
  return names.filter((_, index) => files[index]?.ember);
}

function bookRow(name: string): HTMLElement {
  const restore = async (): Promise<void> => {
    const question = t`The entries of "${name}" that apps have changed or removed go back to what they were before. Those that apps have added are removed.`;
    if (!(await confirmed(question, t`Restore`))) return;
    const file = restoredLorebook(JSON.stringify(await loadLorebook(name)));
    if (file === undefined)
      return toast('error', t`This lorebook is from a newer version of Ember, or damaged, and is left untouched.`);
    await saveLorebook(name, JSON.parse(file) as JsonValue);
    toast('success', t`"${name}" is restored.`);
  };
  return h(
    'li',
    { class: 'ember-row' },
    h('div', {}, h('b', {}, h('bdi', {}, name))),
    menuButton(t`Restore`, 'rotate-left', reportingFailure(restore)),
  );
}
