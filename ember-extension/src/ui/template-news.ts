// What the player has to know of the open chat's templates: their faults, and where they run.

import type { TemplateNews } from '../generated/protocol';
import { t, toast, translated } from '../host/api/widgets';
import { takeOverTemplates } from '../host/neighbours/prompt-templates';
import { addReviewSlot } from '../page/slots';
import type { TaskHandlers } from '../runtime';
import { showTemplateNote } from './card-area';
import { menuButton } from './controls';
import { h } from './dom';
import { openTemplates } from './inspector/templates';

export const templateNewsTasks: TaskHandlers<'showTemplateNews' | 'placeReview'> = {
  showTemplateNews: ({ news }) => showTemplateNote(news.runElsewhere ? elsewhereNote(news) : faultList(news)),
  placeReview: ({ slot }) => addReviewSlot(slot),
};

function faultList({ faults }: TemplateNews): HTMLElement | undefined {
  const [first] = faults;
  if (!first) return undefined;
  const summary =
    faults.length === 1
      ? t`The template ${first.title} does not work, so the model does not get what it should print`
      : t`${faults.length} templates do not work, so the model does not get what they should print`;
  const lines = faults.map(({ source, title, cause }) =>
    h('li', {}, h('b', {}, h('bdi', {}, title)), ' · ', h('bdi', {}, source), h('br'), translated(cause)),
  );
  const inspect = h('p', {}, menuButton(t`Inspect templates`, null, openTemplates));
  return h('details', {}, h('summary', {}, summary), h('ul', {}, ...lines), inspect);
}

function elsewhereNote({ sources }: TemplateNews): HTMLElement {
  const takeOver = (): void => {
    if (!takeOverTemplates()) return toast('warning', t`Switch off ST-Prompt-Template in its own settings.`);
    showTemplateNote(undefined);
    toast('success', t`ST-Prompt-Template is switched off, and templates now run in Ember's sandbox.`);
  };
  return h(
    'p',
    {},
    t`The templates of ${sources.join(', ')} are running in ST-Prompt-Template, without a sandbox. They can read your API keys.`,
    menuButton(t`Run them in Ember`, null, takeOver),
  );
}
