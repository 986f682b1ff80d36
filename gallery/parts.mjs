// The pieces that the gallery's messages are made of.

import fs from 'node:fs';

export const source = (file) => fs.readFileSync(new URL(`blocks/${file}`, import.meta.url), 'utf8').trimEnd();

const fence = (language, text) => `\`\`\`${language}\n${text}\n\`\`\``;

export const block = (language, file) => fence(language, source(file));

export const status = ({ place, hour, courage }) => `<status>${place} | ${hour} | ${courage}</status>`;

/** The satchel, with `item` newly found at this point of the story. */
export const satchel = (item) => fence('ember', source('satchel.ember').replace("'FOUND'", JSON.stringify(item)));

export function choices(labels) {
  return fence(
    'js',
    `root.style.cssText = 'display: flex; flex-wrap: wrap; gap: 8px';
for (const text of ${JSON.stringify(labels)}) {
  const button = root.appendChild(document.createElement('button'));
  button.textContent = text;
  button.onclick = () => ember.submit({ text, generate: true });
}`,
  );
}
