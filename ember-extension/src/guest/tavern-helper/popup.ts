// SillyTavern's popups, drawn inside the frame so that an app's words never pass for the host's.

import { boot } from '../channel';

export const POPUP_TYPE = { TEXT: 1, CONFIRM: 2, INPUT: 3, DISPLAY: 4 };
export const POPUP_RESULT = { AFFIRMATIVE: 1, NEGATIVE: 0, CANCELLED: null };

interface CustomButton {
  text?: unknown;
  result?: unknown;
  action?: () => void;
}

interface Options {
  okButton?: unknown;
  cancelButton?: unknown;
  customButtons?: (string | CustomButton)[] | null;
  rows?: number;
}

/** The result of the first button that is given only as a text. One without any result leaves the popup open. */
const FIRST_CUSTOM = 2;

const BOX = `box-sizing:border-box;width:min(28em,100% - 2em);padding:1em;overflow-wrap:anywhere;
  border:1px solid var(--ember-border);border-radius:8px;color:var(--ember-text);background:var(--ember-ground)`;
const ROW = 'display:flex;flex-wrap:wrap;justify-content:end;gap:.5em;margin-top:1em';

/** For `INPUT` it gives the text, or `false` after the other button. Escape gives `null`. */
export function callGenericPopup(
  content: string | Node | ArrayLike<Node> | undefined,
  type = POPUP_TYPE.TEXT,
  value = '',
  { okButton, cancelButton, customButtons, rows = 1 }: Options = {},
): Promise<unknown> {
  const dialog = document.createElement('dialog');
  const add = <Name extends 'div' | 'textarea' | 'button'>(name: Name, parent: Element, style = '') => {
    const element = parent.appendChild(document.createElement(name));
    element.style.cssText = style;
    return element;
  };
  dialog.style.cssText = BOX;
  const body = add('div', dialog);
  if (content instanceof Node) body.append(content);
  else if (typeof content === 'object') body.append(...Array.from(content));
  else body.innerHTML = String(content ?? '');
  const input =
    type === POPUP_TYPE.INPUT ? add('textarea', dialog, 'box-sizing:border-box;width:100%;margin-top:.5em') : null;
  if (input) Object.assign(input, { value, rows });

  let result: unknown = POPUP_RESULT.CANCELLED;
  const row = add('div', dialog, ROW);
  const offer = (label: unknown, otherwise: string, answer: () => unknown): void => {
    const button = add('button', row);
    button.textContent = typeof label === 'string' ? label : otherwise;
    button.onclick = () => {
      const given = answer();
      if (given === undefined) return;
      result = given;
      dialog.close();
    };
  };
  for (const [index, custom] of (customButtons ?? []).entries()) {
    const button: CustomButton = typeof custom === 'string' ? { text: custom, result: FIRST_CUSTOM + index } : custom;
    offer(button.text, boot.words.ok, () => {
      button.action?.();
      return button.result;
    });
  }
  offer(okButton, boot.words.ok, () => input?.value ?? POPUP_RESULT.AFFIRMATIVE);
  if (cancelButton ?? (input !== null || type === POPUP_TYPE.CONFIRM))
    offer(cancelButton, boot.words.close, () => (input ? false : POPUP_RESULT.NEGATIVE));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(result);
    }),
  );
}
