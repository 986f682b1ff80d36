// A whole card as its authors write them for Tavern Helper: MVU, a schema, a script's button and a status bar.

import fs from 'node:fs';

const source = (file) => fs.readFileSync(new URL(`card/${file}`, import.meta.url), 'utf8').trimEnd();

const script = (name, content, buttons = []) => ({
  type: 'script',
  enabled: true,
  id: name,
  name,
  content,
  button: { enabled: true, buttons: buttons.map((name) => ({ name, visible: true })) },
  data: {},
});

const VARIABLES = 'The state of the crossing:';
const STOPS = [
  ['Heron Bank', 'a crate of eels'],
  ['The Drowned Mill', 'a sack of flour'],
  ['Candle Isle', 'a sleeping monk'],
];

export const ferry = {
  name: 'The Ferry',
  description: `You row the marsh ferry.\n${VARIABLES}\n{{format_message_variable::stat_data}}`,
  greeting: '*The old ferrywoman hands you the oars.* "Yours now. Mind the eels."\n\n<StatusPlaceHolderImpl/>',
  lorebook: [{ comment: '[initvar]', content: 'place: The Last Lantern\ncoins: 3\nvigour: 10', disable: true }],
  regexScripts: [
    {
      scriptName: 'Status bar',
      findRegex: '<StatusPlaceHolderImpl/>',
      replaceString: `\`\`\`\n${source('status.html')}\n\`\`\``,
    },
    {
      scriptName: 'Hide commands',
      findRegex: '/<UpdateVariable>[\\s\\S]*?(<\\/UpdateVariable>|$)/g',
      replaceString: '',
    },
  ],
  extensions: {
    tavern_helper: {
      scripts: [
        script('MVU', "import 'https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js';"),
        script('Schema', source('schema.js')),
        script('Rest', source('rest.js'), ['Rest at the oars']),
      ],
      variables: {},
    },
  },
};

/** The reply to a prompt, if that is this card's. */
export function continueCrossing(prompt) {
  const state = prompt.map(({ content }) => String(content)).find((text) => text.includes(VARIABLES));
  if (!state) return undefined;
  const [place, cargo] = STOPS[(STOPS.findIndex(([name]) => state.includes(`place: ${name}`)) + 1) % STOPS.length];
  const patch = [
    { op: 'replace', path: '/place', value: place },
    { op: 'delta', path: '/coins', value: 2 },
    { op: 'delta', path: '/vigour', value: -4 },
    { op: 'insert', path: '/cargo/-', value: cargo },
  ];
  return `*You pull for ${place}, and take ${cargo} aboard for two coins.*\n\n<UpdateVariable><JSONPatch>${JSON.stringify(patch)}</JSONPatch></UpdateVariable>`;
}
