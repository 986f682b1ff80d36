// The library of saved apps.

import type { SavedApp } from '../../generated/protocol';
import { draft, setDraft } from '../../host/page/composer';
import { askedText, t, timeWords, toast } from '../../host/api/widgets';
import { download } from '../../io/download';
import { attempt, decode, withEngine } from '../../runtime';
import { addSavedApp, loadSavedApps, removeSavedApp, renameSavedApp, restoreSavedApp } from '../../saved-apps';
import { actions, folded, hint, menuButton, part, rows, whileShown } from '../controls';
import { h } from '../dom';
import { addedWords, failureWords, reportingFailure } from '../words';

export function librarySection(): HTMLElement {
  const search = h('input', {
    type: 'search',
    class: 'text_pole',
    placeholder: t`Search`,
    'aria-label': t`Search the library`,
  });
  const picker = h('input', { type: 'file', accept: '.json,application/json', multiple: '', hidden: '' });
  const results = h('div', { role: 'status' });
  const list = part(([entries, searching]: [SavedApp[], boolean]) => [
    rows(
      entries.map((entry) => entryRow(entry, update)),
      searching ? t`No saved app matches.` : t`Nothing here yet. Save an app from its Inspector, or import a package.`,
    ),
  ]);
  const fault = (text: string): HTMLElement => h('p', { class: 'ember-reason' }, text);
  let loaded = false;

  function update(): void {
    if (loaded)
      list.show([decode(withEngine((engine) => engine.searchSavedApps(search.value))), search.value.trim() !== '']);
  }

  function load(): void {
    loadSavedApps().then(
      () => ((loaded = true), update()),
      (error: unknown) => results.replaceChildren(fault(failureWords(error))),
    );
  }

  async function importFiles(files: File[]): Promise<void> {
    search.value = '';
    results.replaceChildren();
    for (const file of files) {
      const failed = (error: unknown): HTMLElement =>
        fault(
          t`${file.name} was not imported: ${error instanceof DOMException ? t`the file could not be read` : failureWords(error)}`,
        );
      results.append(await addSavedApp(file).then((added) => hint(addedWords(added)), failed));
    }
    update();
  }

  search.addEventListener('input', update);
  picker.addEventListener('change', () => {
    void importFiles([...(picker.files ?? [])]);
    // Or picking the same file again would do nothing.
    picker.value = '';
  });
  const tools = h(
    'div',
    { class: 'ember-field' },
    search,
    menuButton(t`Import`, 'file-import', () => picker.click()),
    picker,
  );
  const details = folded(t`Artifact library`, tools, results, list.element);
  details.open = true;
  whileShown(details, update, load);
  return details;
}

function entryRow(
  { key, title, savedAt, permissions, libraries, problem, removed }: SavedApp,
  update: () => void,
): HTMLElement {
  const name = title || (problem === null ? t`Untitled app` : t`Unreadable entry`);
  const change = (work: (key: string) => Promise<void>): (() => void) => reportingFailure(() => work(key).then(update));
  if (removed)
    return h(
      'li',
      { class: 'ember-row' },
      h('div', {}, t`Removed "${name}".`),
      menuButton(t`Undo`, 'rotate-left', change(restoreSavedApp)),
    );

  const compose = reportingFailure(() => {
    setDraft(attempt((engine) => engine.composeSavedApp(key, draft())));
    toast('success', t`"${name}" is in the message box.`);
  });
  const save = reportingFailure(() => {
    const file = attempt((engine) => engine.exportSavedApp(key));
    download(file.name, file.text);
  });
  const rename = async (): Promise<void> => {
    const wanted = await askedText(t`A name for this app`, title);
    if (wanted !== undefined) await renameSavedApp(key, wanted);
  };
  const facts = [savedAt && timeWords(savedAt, { dateStyle: 'medium' }), permissions.join(', '), libraries.join(', ')];
  return h(
    'li',
    {},
    h('b', {}, h('bdi', {}, name)),
    problem === null
      ? hint(facts.filter(Boolean).join(' · '))
      : h('p', { class: 'ember-reason' }, t`This version of Ember cannot use it: ${problem}`),
    actions(
      problem === null && menuButton(t`Add to composer`, null, compose),
      menuButton(t`Rename`, null, change(rename)),
      menuButton(t`Export`, null, save),
      menuButton(t`Remove`, null, change(removeSavedApp)),
    ),
  );
}
