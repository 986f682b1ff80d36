// `/buttons`: a choice in the app's own frame, where a press is a click in the app.

import { boot } from '../channel';
import { callGenericPopup, POPUP_RESULT, POPUP_TYPE } from './popup';

/** Gives the chosen label, or with `multiple` a list of them in JSON. Closing it chooses nothing. */
export async function chooseAmong(given: unknown, question: string, multiple: boolean): Promise<string> {
  const labels = [given].flat().map((label) => String((label as { text?: string } | null)?.text ?? label));
  const list = document.createElement('div');
  list.style.cssText = 'display:grid;gap:.5em';
  list.appendChild(document.createElement('div')).innerHTML = question;
  const chosen = new Set<string>();
  for (const label of labels) {
    const row = list.appendChild(document.createElement(multiple ? 'label' : 'button'));
    if (multiple) {
      const box = Object.assign(document.createElement('input'), { type: 'checkbox' });
      box.onchange = () => (box.checked ? chosen.add(label) : chosen.delete(label));
      row.append(box, ' ');
    } else {
      row.onclick = () => {
        chosen.add(label);
        list.closest('dialog')?.close();
      };
    }
    row.append(label);
  }
  const result = await callGenericPopup(list, POPUP_TYPE.TEXT, '', multiple ? {} : { okButton: boot.words.close });
  if (multiple) return JSON.stringify(result === POPUP_RESULT.AFFIRMATIVE ? [...chosen] : []);
  return [...chosen][0] ?? '';
}
