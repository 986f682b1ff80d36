// Forms. The sandbox stops a submission before its `submit` event, where apps do their work.

import { listenFirst } from '../guards/listeners';
import { asDefaultAction, closest } from './events';

type Submitter = HTMLButtonElement | HTMLInputElement;

const TEXT_TYPES = /^(text|search|url|tel|email|password|date|month|week|time|datetime-local|number)$/;

// A field named `action` or `elements` hides the form's property of that name.
const { getAttribute, hasAttribute, closest: enclosing } = Element.prototype;
const { reportValidity } = HTMLFormElement.prototype;
const firing = new WeakSet<HTMLFormElement>();

function isSubmitter(element: unknown): element is Submitter {
  return (
    (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) &&
    /^(submit|image)$/.test(element.type)
  );
}

export function installForms(): void {
  listenFirst('click', (event) => {
    const button = closest(event, 'button, input, a[href]');
    if (!isSubmitter(button) || !button.form) return;
    asDefaultAction(event, () => {
      event.preventDefault();
      if (button.form && !button.matches(':disabled')) requestSubmit(button.form, button);
    });
  });

  // On Enter the browser clicks the form's button by itself. A form without one is left to us.
  listenFirst('keypress', (event) => {
    const field = closest<HTMLInputElement>(event, 'input');
    const form = field?.form;
    if (event.key !== 'Enter' || !event.isTrusted || !form) return;
    const controls = [...(field.getRootNode() as ParentNode).querySelectorAll<Submitter>('input, button')].filter(
      (control) => control.form === form,
    );
    if (controls.some(isSubmitter) || controls.filter(({ type }) => TEXT_TYPES.test(type)).length > 1) return;
    asDefaultAction(event, () => requestSubmit(form, null));
  });

  HTMLFormElement.prototype.requestSubmit = function (submitter = null) {
    if (submitter !== null && !(isSubmitter(submitter) && submitter.form === this))
      throw new TypeError('The submitter is not a submit button of this form.');
    requestSubmit(this, submitter);
  };
  HTMLFormElement.prototype.submit = function () {
    submit(this, null);
  };
}

function requestSubmit(form: HTMLFormElement, submitter: Submitter | null): void {
  if (!form.isConnected || firing.has(form)) return;
  firing.add(form);
  const valid = hasAttribute.call(form, 'novalidate') || submitter?.formNoValidate || reportValidity.call(form);
  const proceed =
    valid && form.dispatchEvent(new SubmitEvent('submit', { bubbles: true, cancelable: true, submitter }));
  firing.delete(form);
  if (proceed) submit(form, submitter);
}

function submit(form: HTMLFormElement, submitter: Submitter | null): void {
  const method = submitter?.getAttribute('formmethod') ?? getAttribute.call(form, 'method');
  if (method?.toLowerCase() === 'dialog') {
    (enclosing.call(form, 'dialog') as HTMLDialogElement | null)?.close(submitter?.getAttribute('value') ?? undefined);
  } else {
    console.warn(
      'A form in an app is not sent anywhere. Handle its submit event, and call fetch or ember.submit there.',
    );
  }
}
