// Ways into Ember's dialogs and settings, as a user takes them.

import fs from 'node:fs';

import { pressInBar } from './apps.mjs';

/** Opens a block's Inspector and gives its dialog. */
export async function inspect(tavern, index, messageId) {
  await pressInBar(tavern.block(index, messageId), 'Inspect');
  return tavern.page.getByRole('dialog', { name: 'Inspector' });
}

/** Opens a block's repair dialog through its Inspector. */
export async function openRepair(tavern, index, messageId) {
  await click(await inspect(tavern, index, messageId), 'Repair');
  return tavern.page.getByRole('dialog', { name: 'Repair' });
}

export function click(within, name) {
  return within.getByRole('button', { name, exact: true }).click();
}

export function noDialogs(tavern) {
  return tavern.page.waitForFunction(() => !document.querySelector('dialog.popup'));
}

/** Opens Ember's section of the Extensions panel, and the folded parts with these names. */
export async function openSettings(tavern, ...parts) {
  const settings = tavern.page.locator('#ember-settings');
  if (!(await panelIsOpen(tavern))) await toggle(tavern);
  await settings.waitFor();
  if (!(await settings.locator('.inline-drawer-content').isVisible()))
    await settings.locator('.inline-drawer-header').click();
  for (const name of parts) {
    const part = settings.locator(`details[aria-label="${name}"]`);
    if ((await part.getAttribute('open')) === null) await part.locator('summary').click();
  }
  return settings;
}

export async function closeSettings(tavern) {
  if (await panelIsOpen(tavern)) await toggle(tavern);
}

/** Does something that saves a file, and gives `{name, text}`. */
export async function downloaded(tavern, act) {
  const [download] = await Promise.all([tavern.page.waitForEvent('download'), act()]);
  return { name: download.suggestedFilename(), text: fs.readFileSync(await download.path(), 'utf8') };
}

export function toastWith(tavern, text) {
  return tavern.page.locator('.toast-message', { hasText: text }).first().waitFor();
}

/** The extension settings as the server has them on disk. */
export function storedSettings(tavern) {
  return tavern.data.readSettings().extension_settings;
}

/** One of Ember's own files, such as `answers` or `library`, as the server has it on disk. */
export function storedFile(tavern, name) {
  return JSON.parse(fs.readFileSync(tavern.data.path(`user/files/ember-${name}.json`), 'utf8'));
}

/** The text of a file that Ember 4 wrote. */
export function fixture(name) {
  const crate = name === 'stored-settings.json' ? 'ember-runtime' : 'ember-format';
  return fs.readFileSync(new URL(`../../${crate}/tests/fixtures/${name}`, import.meta.url), 'utf8');
}

function panelIsOpen(tavern) {
  return tavern.page.locator('#rm_extensions_block').evaluate((panel) => panel.classList.contains('openDrawer'));
}

function toggle(tavern) {
  return tavern.page.locator('#extensions-settings-button .drawer-toggle').click();
}

/** What play has stored for a card, as the server has it on disk. */
export function storedForCard(tavern, avatar) {
  return storedFile(tavern, storedFile(tavern, 'variables').cards[avatar].slice('ember-'.length, -'.json'.length));
}
