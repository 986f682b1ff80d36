// Ember 3's declarative buttons: markup without code, whose buttons answer for the user.

import { ember } from '../api';
import { listenFirst } from '../guards/listeners';
import { isChoice } from './choices';
import { closest } from './events';
import { isInNotice, showMessage } from './notice';

const BUTTONS = 'button, input[type=button], input[type=submit]';

export function installButtons(): void {
  listenFirst('click', (event) => {
    const button = closest<HTMLButtonElement | HTMLInputElement>(event, BUTTONS);
    if (!button || isInNotice(event)) return;
    // Safari does not focus a button that is pressed, and a tab may work by its focus.
    if (!isChoice(button)) return button.focus({ preventScroll: true });
    event.preventDefault();
    if (button.hasAttribute('data-submit') && button.form?.reportValidity() === false) return;
    sendChoice(button).catch((error: unknown) => showMessage((error as Error).message));
  });
}

async function sendChoice(button: HTMLButtonElement | HTMLInputElement): Promise<void> {
  const { title, submit, injectContent, injectId, injectDepth, injectEphemeral } = button.dataset;
  const label = title?.trim() || (button instanceof HTMLInputElement ? button.value : textOf(button));
  const text = [...(submit === undefined ? [] : controlValues(button)), label].join('\n');
  if (!injectContent?.trim()) return void (await ember.submit({ text, generate: true }));

  await ember.submit({ text });
  await ember.inject({
    id: injectId?.trim() || 'ember_clickable_button',
    content: injectContent,
    depth: parseInt(injectDepth ?? '', 10) || 0,
    ephemeral: injectEphemeral?.trim().toLowerCase() === 'true',
  });
  await ember.generate();
}

const textOf = (element: Element): string => element.textContent.replace(/\s+/g, ' ').trim();

/** A `Label: value` line for each labelled control in the same top-level element. */
function controlValues(button: Element): string[] {
  const root = document.querySelector('[data-ember-root]') ?? document.body;
  let group = button;
  while (group.parentElement && group.parentElement !== root && group.parentElement !== document.body)
    group = group.parentElement;
  // Controls that stand beside the button, with nothing around them, are one group too.
  const scope = group.querySelector('label[for]') ? group : root;
  const labels = [...scope.querySelectorAll<HTMLLabelElement>(scope === group ? 'label[for]' : ':scope > label[for]')];
  return labels.flatMap((label) => {
    const value = valueOf(label.control);
    return value === undefined ? [] : [`${textOf(label).replace(/\s*:$/, '')}: ${value}`];
  });
}

function valueOf(control: Element | null): string | undefined {
  if (control instanceof HTMLSelectElement) return [...control.selectedOptions].map(textOf).join(', ');
  if (control instanceof HTMLTextAreaElement) return control.value;
  if (!(control instanceof HTMLInputElement)) return undefined;
  if (control.type === 'checkbox') return control.checked ? 'on' : 'off';
  if (control.type === 'radio') return control.checked ? control.value : undefined;
  return control.type === 'range' ? `${control.value}/${control.max || '100'}` : control.value;
}
