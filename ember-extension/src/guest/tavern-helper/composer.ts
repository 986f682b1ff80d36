// The message box and the buttons around it, as an app finds them in `parent.document`.
//
// They are real elements, so jQuery and hand-made events work on them as they are.

import { HOST_EVENTS } from '../../frames/tavern-helper-events';
import { phrase } from '../../phrase';
import { call, on } from '../channel';
import { afterScripts, draft, drafted, forgetDraft, triggerSlash } from './slash';
import { unavailable } from './unavailable';

interface Key {
  key?: string;
  keyCode?: number;
  which?: number;
  shiftKey?: boolean;
}

const ENTER = 13;
const COMMANDS = { option_regenerate: '/regenerate', option_continue: '/continue', mes_continue: '/continue' };

export function addComposer(holder: Element): void {
  const add = <Tag extends 'div' | 'textarea'>(tag: Tag, id: string): HTMLElementTagNameMap[Tag] =>
    holder.appendChild(Object.assign(holder.ownerDocument.createElement(tag), { id }));
  watchComposer(add('textarea', 'send_textarea'), add('div', 'send_but'));
  for (const [id, command] of Object.entries(COMMANDS))
    add('div', id).addEventListener('click', () => void triggerSlash(command));
}

/** Makes the arrows in a message's row swipe. */
export function watchSwipeArrows(row: Element): void {
  const commands = { '.swipe_right': '/swipe', '.swipe_left': '/swipe direction=left' };
  for (const [arrow, command] of Object.entries(commands))
    row.querySelector(arrow)?.addEventListener('click', () => void (row.matches('.last_mes') && triggerSlash(command)));
}

function watchComposer(box: HTMLTextAreaElement, button: HTMLElement): void {
  const { prototype } = HTMLTextAreaElement;
  let justSent = false;
  const write = (text: string): void => {
    justSent &&= text === '';
    void draft(text);
  };
  Object.defineProperty(box, 'value', { get: () => drafted, set: (text: string | null) => write(String(text ?? '')) });
  // Code written for React goes past `value` to the prototype's setter, and then fires this.
  box.addEventListener('input', () => {
    const text = Reflect.get(prototype, 'value', box);
    Reflect.set(prototype, 'value', '', box);
    if (text !== '') write(text);
  });
  const send = (text: string): void => {
    // Careful code presses Enter and clicks the button too.
    if (text === '' && justSent) return;
    if (text === '') throw unavailable(phrase`sending the user's own draft with #send_but`);
    justSent = true;
    forgetDraft();
    void afterScripts().then(() => call({ kind: 'submit', args: { text, generate: true } }));
  };
  const press = (): void => {
    if (drafted !== '') send(drafted);
    // The text of a `/setinput` is known only when the host has read it.
    else void afterScripts().then(() => send(drafted));
  };
  button.addEventListener('click', press);
  const onKey = ({ key, keyCode, which, shiftKey }: Key): void => {
    if ((key === 'Enter' || keyCode === ENTER || which === ENTER) && !shiftKey) press();
  };
  // As properties, because jQuery's `trigger` calls those and no listeners.
  Object.assign(box, { onkeydown: onKey, onkeypress: onKey });
  on('hostEvent', ({ name }) => {
    if (name === HOST_EVENTS.MESSAGE_SENT) forgetDraft();
  });
}
