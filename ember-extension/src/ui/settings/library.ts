// The library of saved apps.

import { settingsTask } from '../../errands';
import type { Saved } from '../../generated/protocol';
import { draft, setDraft } from '../../host/composer';
import { t, toast } from '../../host/widgets';
import { download } from '../../io/download';
import { actions, folded, hint, menuButton, part, rows, whileShown } from '../controls';
import { h } from '../dom';
import { addedWords, expect, failureWords } from '../reports';

export function librarySection(): HTMLElement {
  const search = h('input', { type: 'search', class: 'text_pole', placeholder: t`Search`, 'aria-label': t`Search the library` });
  const picker = h('input', { type: 'file', accept: '.json,application/json', multiple: '', hidden: '' });
  const results = h('div', { role: 'status' });
  const list = part(([entries, searching]: [Saved[], boolean]) => [
    rows(entries.map((entry) => entryRow(entry, update)), searching ? t`No saved app matches.` : t`Nothing here yet. Save an app from its Inspector, or import a package.`),
  ]);
  let maxFile = 0;

  function update(): void {
    const report = settingsTask('search', search.value);
    if (report?.kind !== 'library') return;
    maxFile = report.maxFile;
    list.show([report.entries, search.value.trim() !== '']);
  }

  async function importFiles(files: File[]): Promise<void> {
    search.value = '';
    results.replaceChildren();
    update();
    for (const file of files) {
      const text = file.size > maxFile ? '' : await file.text().catch(() => undefined);
      const report = text === undefined ? undefined : settingsTask('import', text, file.size);
      const cause = text === undefined ? t`the file could not be read` : failureWords(report);
      results.append(report?.kind === 'added' ? hint(addedWords(report)) : h('p', { class: 'ember-reason' }, t`${file.name} was not imported: ${cause}`));
    }
    update();
  }

  search.addEventListener('input', update);
  picker.addEventListener('change', () => {
    void importFiles([...(picker.files ?? [])]);
    // Or picking the same file again would do nothing.
    picker.value = '';
  });
  const tools = h('div', { class: 'ember-field' }, search, menuButton(t`Import`, 'file-import', () => picker.click()), picker);
  const details = folded(t`Artifact library`, tools, results, list.element);
  details.open = true;
  whileShown(details, update);
  return details;
}

function entryRow({ number, title, savedAt, permissions, libraries, problem, removed }: Saved, update: () => void): HTMLElement {
  const name = title || t`Unreadable entry`;
  const setRemoved = (task: 'remove' | 'restore') => (): void => {
    expect('done', settingsTask(task, '', number));
    update();
  };
  if (removed) return h('li', { class: 'ember-row' }, h('div', {}, t`Removed "${name}".`), menuButton(t`Undo`, 'rotate-left', setRemoved('restore')));

  const compose = (): void => {
    const composed = expect('text', settingsTask('compose', draft(), number));
    if (!composed) return;
    setDraft(composed.text);
    toast('success', t`"${name}" is in the message box.`);
  };
  const save = (): void => {
    const file = expect('file', settingsTask('export', '', number));
    if (file) download(file.name, file.text);
  };
  const facts = [savedAt && new Date(savedAt).toLocaleDateString(), permissions.join(', '), libraries.join(', ')];
  return h(
    'li',
    {},
    h('b', {}, h('bdi', {}, name)),
    problem === null ? hint(facts.filter(Boolean).join(' · ')) : h('p', { class: 'ember-reason' }, t`This version of Ember cannot use it: ${problem}`),
    actions(problem === null && menuButton(t`Add to composer`, null, compose), menuButton(t`Export`, null, save), menuButton(t`Remove`, null, setRemoved('remove'))),
  );
}
