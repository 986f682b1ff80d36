// Lorebooks and prompts, for the tests of templates and of the gate.

import assert from 'node:assert/strict';

import { eventually } from './wait.mjs';

/** Entries as the host stores them. Each is constant unless it says otherwise, and may be only its text. */
export function lore(...entries) {
  return entries.map((entry, uid) => ({
    uid,
    comment: `Entry ${uid}`,
    key: [],
    keysecondary: [],
    constant: true,
    position: 0,
    order: 100 + uid,
    ...(typeof entry === 'string' ? { content: entry } : entry),
  }));
}

/** The latest prompt, with a line break between its messages. */
export const promptOf = ({ model }) => model.lastPrompt.map(({ content }) => content).join('\n');

export const cardArea = ({ page }) => page.getByRole('region', { name: 'Card', exact: true });

/** Replaces the page's copy of a lorebook. */
export function setLorebook({ page }, name, entries) {
  return page.evaluate(
    async ([name, entries]) => void (await import('/scripts/world-info.js')).worldInfoCache.set(name, { entries }),
    [name, { ...entries }],
  );
}

/** Sets the text of the preset's main prompt, for either kind of completion, and gives the earlier ones. */
export function setMainPrompt({ page }, text) {
  return page.evaluate((text) => {
    const { chatCompletionSettings, powerUserSettings } = SillyTavern.getContext();
    const holders = [
      chatCompletionSettings.prompts.find(({ identifier }) => identifier === 'main'),
      powerUserSettings.sysprompt,
    ];
    const earlier = holders.map(({ content }) => content);
    holders.forEach((holder, index) => (holder.content = Array.isArray(text) ? text[index] : text));
    return earlier;
  }, text);
}

/** The top-level variables of the last message that has any, of the greeting and of the chat. */
export function variablesOf({ page }) {
  return page.evaluate(() => {
    const { chat, chatMetadata, extensionSettings } = SillyTavern.getContext();
    const tables = chat.map((message) => message.variables?.[message.swipe_id ?? 0] ?? {});
    const message = tables.findLast((table) => Object.keys(table).length > 0) ?? {};
    const { global } = extensionSettings.variables;
    return JSON.parse(JSON.stringify({ message, greeting: tables[0], chat: chatMetadata.variables ?? {}, global }));
  });
}

/** `expected` has some keys of some of those tables. Null means absent. */
export function expectVariables(tavern, expected, label) {
  return eventually(async () => {
    const all = await variablesOf(tavern);
    for (const [scope, table] of Object.entries(expected))
      for (const [key, value] of Object.entries(table))
        assert.deepEqual(
          all[scope][key] ?? null,
          value,
          `${label ?? ''} ${scope}.${key} is ${JSON.stringify(all[scope][key])}`,
        );
  });
}

/** Checks a prompt against a case of `fixtures/templates.json`. */
export function checkPrompt(prompt, { name, contains, lacks, starts = '', ends = '' }) {
  for (const text of contains) assert.ok(prompt.includes(text), `${name}: no ${text} in\n${prompt}`);
  for (const text of lacks) assert.ok(!prompt.includes(text), `${name}: ${text} in\n${prompt}`);
  assert.ok(prompt.startsWith(starts) && prompt.endsWith(ends), `${name}: wrong ends of\n${prompt}`);
}
