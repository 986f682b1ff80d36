import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from '#test';

import { root } from '../scripts/lib/paths.mjs';
import { templates } from './support/templates.mjs';

const read = (file) => JSON.parse(fs.readFileSync(path.join(root, file), 'utf8'));
const placeholders = (words) => (words.match(/\$\{\d+\}/g) ?? []).sort();
const keys = templates().map((template) => `ember: ${template}`);

for (const file of new Set(Object.values(read('manifest.json').i18n))) {
  const locale = read(file);

  test(`${file} has all that Ember says`, () => {
    assert.deepEqual(
      keys.filter((key) => !locale[key]),
      [],
    );
  });

  test(`${file} has nothing that Ember does not say`, () => {
    assert.deepEqual(
      Object.keys(locale).filter((key) => !keys.includes(key)),
      [],
    );
  });

  test(`${file} uses each argument once`, () => {
    for (const [key, words] of Object.entries(locale)) assert.deepEqual(placeholders(words), placeholders(key), key);
  });
}
