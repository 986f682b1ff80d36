// Controls in the host's own look, and keeping a view in step with the runtime.

import { button, h, present, type Child } from './dom';

const REFRESH_MS = 500;

export function menuButton(
  label: string,
  icon: string | null,
  onClick: () => void,
  attributes: Record<string, string> = {},
): HTMLButtonElement {
  // The second half of a double click would land on whatever has taken the button's place.
  const element = button(label, ({ detail }) => detail > 1 || onClick(), {
    class: 'menu_button ember-button',
    ...attributes,
  });
  if (icon) element.prepend(h('i', { class: `fa-solid fa-${icon}`, 'aria-hidden': 'true' }));
  // On Enter the host clicks anything of this class, which a real button does by itself.
  element.addEventListener('keydown', (event) => event.key === 'Enter' && event.stopPropagation());
  return element;
}

export function checkbox(label: string, checked: boolean, onChange: (checked: boolean) => void): HTMLElement {
  const input = h('input', { type: 'checkbox' });
  input.checked = checked;
  input.addEventListener('change', () => onChange(input.checked));
  return h('label', { class: 'checkbox_label' }, input, h('span', {}, label));
}

export function actions(...buttons: Child[]): HTMLElement {
  return h('div', { class: 'ember-actions' }, ...buttons);
}

export function hint(...text: Child[]): HTMLElement {
  return h('p', { class: 'ember-hint' }, ...text);
}

export function section(title: string, ...content: Child[]): HTMLElement {
  return h('section', { class: 'ember-section', 'aria-label': title }, h('h4', {}, title), ...content);
}

export function folded(title: string, ...content: Child[]): HTMLDetailsElement {
  return h('details', { class: 'ember-section', 'aria-label': title }, h('summary', {}, title), ...content);
}

export function rows(items: Child[], whenEmpty: string): HTMLElement {
  return items.length > 0 ? h('ul', { class: 'ember-rows' }, ...items) : hint(whenEmpty);
}

export interface Part<Data> {
  element: HTMLElement;
  show(data: Data): void;
}

/** Draws again only when the data has changed, and keeps the reader's place and focus. */
export function part<Data>(draw: (data: Data) => Child[]): Part<Data> {
  const element = h('div', { class: 'ember-part', tabindex: '-1' });
  const controls = (): HTMLElement[] => [...element.querySelectorAll<HTMLElement>('button, input, [tabindex]')];
  let shown: string | undefined;
  return {
    element,
    show(data) {
      const json = JSON.stringify(data);
      if (json === shown) return;
      shown = json;
      const focused = controls().indexOf(document.activeElement as HTMLElement);
      const scrolled = element.firstElementChild?.scrollTop;
      element.replaceChildren(...present(draw(data)));
      if (scrolled) element.firstElementChild?.scrollTo(0, scrolled);
      if (focused >= 0) (controls()[focused] ?? controls().at(-1) ?? element).focus({ preventScroll: true });
    },
  };
}

/** Calls `refresh` now and then for as long as the element is on show, and `first` as it comes on show. */
export function whileShown(element: HTMLElement, refresh: () => void, first = refresh): void {
  let timer: number | undefined;
  new ResizeObserver(() => {
    if (element.offsetWidth === 0) {
      clearInterval(timer);
      timer = undefined;
    } else if (timer === undefined) {
      timer = setInterval(refresh, REFRESH_MS);
      // Not at once: an observer must not resize what it observes.
      setTimeout(first);
    }
  }).observe(element);
}
