// npm run names    writes docs/tavern-helper.md from the table of Tavern Helper's names

import fs from 'node:fs';

import { NAMES_PAGE, namesPage } from './lib/helper-names.mjs';

fs.writeFileSync(NAMES_PAGE, namesPage());
