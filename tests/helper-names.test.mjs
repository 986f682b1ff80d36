import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from '#test';

import { NAMES_PAGE, helperNames, namesPage } from '../scripts/lib/helper-names.mjs';

test("the docs list Tavern Helper's names as the table has them, each once", () => {
  assert.equal(fs.readFileSync(NAMES_PAGE, 'utf8'), namesPage(), 'run `npm run names`');
  const names = Object.values(helperNames).flatMap((groups) => groups.flatMap((group) => group.names));
  assert.deepEqual(names, [...new Set(names)]);
});
