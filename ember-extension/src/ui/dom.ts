// Builds elements. Strings always become text, never markup.

export type Child = Node | string | false | null | undefined;

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

export function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}

export function button(
  label: Child,
  onClick: (event: MouseEvent) => unknown,
  attributes: Record<string, string> = {},
): HTMLButtonElement {
  const element = h('button', { type: 'button', ...attributes }, label);
  element.addEventListener('click', onClick);
  return element;
}

/** A button that shows a Font Awesome sign, which the host's page has loaded. */
export function iconButton(sign: string, name: string, onClick: () => void): HTMLButtonElement {
  return button(h('span', { 'aria-hidden': 'true' }, sign), onClick, {
    class: 'icon',
    'aria-label': name,
    title: name,
  });
}
