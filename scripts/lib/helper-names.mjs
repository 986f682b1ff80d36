// The table of Tavern Helper's names, and its page in the docs.

import fs from 'node:fs';
import path from 'node:path';

import { root } from './paths.mjs';

const TABLE = 'ember-analysis/src/helper_names.json';

export const NAMES_PAGE = path.join(root, 'docs/tavern-helper.md');
/** `{works, idle, refused}`, each a list of `{names, needs, note}`. */
export const helperNames = JSON.parse(fs.readFileSync(path.join(root, TABLE), 'utf8'));

export function namesPage() {
  const code = (words) => words.map((word) => `\`${word}\``);
  const row = ({ names, needs, note }) => {
    const about = [needs && `Takes ${code(needs).join(' and ')}.`, note].filter(Boolean).join(' ');
    return `| ${code(names).join(', ')} | ${about} |`;
  };
  const table = (heading, groups) => [`| Names | ${heading} |`, '| --- | --- |', ...groups.map(row)].join('\n');
  return `# Tavern Helper's names

Each name of Tavern Helper 4.9.3 works, does nothing, or is refused. [Compatibility](compatibility.md) has the rules, and [\`ember check\`](cli.md) lists the refused names in a card. \`npm run names\` writes this page from [the table](../${TABLE}) that both go by.

## These work

${table('Notes', helperNames.works)}

## These do nothing

A card that calls them goes on.

${table('Why that is harmless', helperNames.idle)}

## These are refused

They are undefined, so a card that tests for one takes its fallback. One that calls it anyway fails, and the name shows under the app. The same holds for any member of \`SillyTavern\` that is not listed above.

${table('Why, or what to do', helperNames.refused)}
`;
}
