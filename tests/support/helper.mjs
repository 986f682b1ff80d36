// Front ends written for Tavern Helper, and stand-ins for it and for MVU.

import fs from 'node:fs';

import { fence } from './index.mjs';

export const PLACEHOLDER = '<StatusPlaceHolderImpl/>';

/** A fixture as cards have it: in a fence that names no language. */
export function frontEnd(name) {
  return fence('', fs.readFileSync(new URL(`../browser/fixtures/helper/${name}.html`, import.meta.url), 'utf8').trim());
}

/** Options for `openChat`: a display-only regex script puts the front end in the placeholder's place. */
export function delivering(name) {
  return { character: { regexScripts: [{ findRegex: `/${PLACEHOLDER}/g`, replaceString: frontEnd(name) }] } };
}

/** A reply that MVU has been through. */
export function turn(text, stat_data) {
  return { mes: `${text}\n\n${PLACEHOLDER}`, variables: [{ stat_data, schema: {} }] };
}

/** As MVU does it: the event first, and the variables a moment later. */
export function mvuUpdate(tavern, index, stat_data) {
  return tavern.page.evaluate(
    async ([index, stat_data]) => {
      const { chat, eventSource } = SillyTavern.getContext();
      await eventSource.emit('mag_variable_update_ended', { stat_data }, {});
      await new Promise((resolve) => setTimeout(resolve, 150));
      (chat[index].variables ??= [])[chat[index].swipe_id ?? 0] = { stat_data, schema: {} };
    },
    [index, stat_data],
  );
}

/** Runs each `<pre>` that looks like a page in a frame without a sandbox, as soon as it appears. */
export function installTavernHelper(tavern) {
  return tavern.page.evaluate(() => {
    if (globalThis.TavernHelper) return;
    globalThis.TavernHelper = {};
    const chat = document.querySelector('#chat');
    new MutationObserver(() => {
      for (const pre of chat.querySelectorAll('.mes :not(.TH-render) > pre')) {
        if (!['html>', '<head>', '<body'].some((mark) => pre.textContent.includes(mark))) continue;
        const wrapper = Object.assign(document.createElement('div'), { className: 'TH-render' });
        pre.replaceWith(wrapper);
        pre.hidden = true;
        wrapper.append(
          pre,
          Object.assign(document.createElement('iframe'), { srcdoc: pre.querySelector('code')?.textContent ?? '' }),
        );
      }
    }).observe(chat, { subtree: true, childList: true });
  });
}

/** A renderer that is greedier than any real one: it runs every `<pre>`, and every `<code>` that names HTML as its language. */
export function installRenderer(tavern) {
  return tavern.page.evaluate(() => {
    if (globalThis.rendered) return;
    globalThis.rendered = [];
    const chat = document.querySelector('#chat');
    new MutationObserver(() => {
      for (const code of chat.querySelectorAll('pre, code[class*="language-html"]'))
        globalThis.rendered.push(code.textContent);
    }).observe(chat, { subtree: true, childList: true });
  });
}

/**
 * Does to a message what ST-Prompt-Template does: nothing if it shows no text, and else fills in its HTML.
 * A tag here is `<%- name %>`. Gives the names that it met, or `null` if it skipped the message.
 */
export function fillTemplates(tavern, id, values) {
  return tavern.message(id).evaluate((text, values) => {
    if (!text.textContent) return null;
    const met = [];
    const filled = text.innerHTML.replace(/&lt;%- (\w+) %&gt;/g, (_, name) => (met.push(name), values[name]));
    if (met.length > 0) text.innerHTML = filled;
    return met;
  }, values);
}
