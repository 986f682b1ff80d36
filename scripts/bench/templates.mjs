// A lorebook of 500 entries, of which 100 are templates with 50 KB of code, against their output as plain text.

import { row } from './report.mjs';

const TRUST = 45;
const STAGES = ['wary', 'civil', 'warm', 'loyal'];
const prose = (seed) =>
  `The ${seed} keeps a ledger of tides, tolls and small debts, and reads it aloud at dusk. `.repeat(3);
const stage = (index, name) => `Islander ${index} is ${name}. ${prose(name)}\n`;

export function template(index) {
  const [wary, civil, warm, loyal] = STAGES.map((name) => stage(index, name));
  return `<%_ const islander${index} = getvar('stat_data.islanders.${index}', { defaults: { trust: 0, gifts: [] } });
const gifts${index} = _.sortBy(islander${index}.gifts, (gift) => -gift.worth).map((gift) => gift.name.toUpperCase());
const worth${index} = islander${index}.gifts.reduce((sum, gift) => sum + gift.worth, 0) * (variables.stat_data.festival ? 2 : 1); _%>
<%_ if (islander${index}.trust < 20) { _%>\n${wary}<%_ } else if (islander${index}.trust < 40) { _%>
${civil}<%_ } else if (islander${index}.trust < 60) { _%>\n${warm}<%_ } else { _%>\n${loyal}<%_ } _%>
Gifts: <%= gifts${index}.join(', ') %>, worth <%= worth${index} %> to {{user}}.`;
}

export const output = (index) => `${stage(index, 'warm')}Gifts: PEARL, ROPE, worth 10 to {{user}}.`;

/** Of each kind, half are constant. The others wait for a key, which one in ten gets. */
export function lorebook(withTemplates) {
  return Array.from({ length: 500 }, (_, index) => ({
    comment: `Entry ${index}`,
    content: index >= 100 ? prose(`clerk ${index}`) : withTemplates ? template(index) : output(index),
    constant: index % 2 === 0 && index < 200,
    key: [index % 20 === 1 ? 'harbour' : `word${index}`],
    position: index % 3 === 0 ? 4 : 1,
    depth: 2,
    order: index,
  }));
}

const gifts = [
  { name: 'rope', worth: 1 },
  { name: 'pearl', worth: 9 },
];
const islanders = Array.from({ length: 100 }, () => ({ trust: TRUST, gifts }));
export const greeting = { mes: 'The ferry waits.', variables: [{ stat_data: { islanders } }] };

/** Runs in the page. Gives the time from the press of Send to the request, once the reply is there. */
export async function timeToRequest() {
  const host = await import('/script.js');
  const ownFetch = globalThis.fetch;
  document.querySelector('#send_textarea').value = 'To the harbour.';
  const start = performance.now();
  const time = await new Promise((resolve) => {
    globalThis.fetch = (address, ...rest) => {
      if (String(address).endsWith('/generate')) resolve(performance.now() - start);
      return ownFetch(address, ...rest);
    };
    document.querySelector('#send_but').click();
  });
  globalThis.fetch = ownFetch;
  while (host.isGenerating() || host.isChatSaving) await new Promise((resolve) => setTimeout(resolve, 50));
  return { time };
}

export async function templates(sides, runs) {
  const open = async (side, withTemplates) => {
    const character = { id: `lore-${withTemplates}`, lorebook: lorebook(withTemplates) };
    await side.openChat(await side.tavern.addChat([greeting], { character }), 0);
    await send(side);
  };
  const send = async (side) => {
    const result = await side.browser.evaluate(timeToRequest);
    if (!JSON.stringify(side.tavern.model.lastPrompt).includes('Islander 81 is warm'))
      throw new Error('The prompt lacks what the templates should have printed.');
    await side.untilQuiet();
    return result;
  };
  await open(sides.alone, false);
  await open(sides.ember, false);
  row('From Send to the request, with 500 entries', await sides.pairs(runs * 2, send), 'time', 'ms');
  await open(sides.ember, true);
  row('… if 100 of them are templates, with 50 KB of code', await sides.pairs(runs * 2, send), 'time', 'ms', '≤ 1.15×');
}
