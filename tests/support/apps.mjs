// Small apps that many tests need, and ways to look at what Ember holds in the page.

import assert from 'node:assert/strict';

import { isFirefox } from './browser.mjs';
import { eventually } from './wait.mjs';

export const HOST_PERMISSIONS = ['host.submit', 'host.inject', 'host.generate', 'host.state.read', 'host.state.write'];

/** An `ember` block that may ask for every `host.*` permission of the API. */
export function declared(source, { id = 'probe', permissions = HOST_PERMISSIONS } = {}) {
  return `\`\`\`\`ember\nversion: 2\nid: ${id}\nruntime: javascript\npermissions: [${permissions.join(', ')}]\n---\n${source}\n\`\`\`\``;
}

/** Source for one button per entry. Its `<output>` shows what the expression gave, as JSON, or its error. */
export function buttons(actions) {
  const lines = Object.entries(actions).map(([label, code]) => `add(${JSON.stringify(label)}, async () => ${code});`);
  return `const out = document.createElement('output');
function add(label, act) {
  const button = root.appendChild(document.createElement('button'));
  button.textContent = label;
  button.onclick = () => {
    out.textContent = '';
    act().then((value) => (out.textContent = JSON.stringify(value)), (error) => (out.textContent = error.name + ': ' + error.message));
  };
}
${lines.join('\n')}
root.append(out);`;
}

export async function press(tavern, label, index) {
  const button = tavern.app(index).getByRole('button', { name: label, exact: true });
  if (!isFirefox) return button.click();
  // In Firefox, Playwright cannot tell where a frame in a shadow root is.
  const boxOf = (locator) => locator.evaluate((element) => element.getBoundingClientRect().toJSON());
  await button.waitFor();
  await tavern.idle();
  await tavern.block(index).scrollIntoViewIfNeeded();
  await tavern.page.waitForTimeout(700);
  const [inner, outer] = [await boxOf(button), await boxOf(tavern.block(index).locator('iframe'))];
  await tavern.page.mouse.click(outer.x + inner.x + inner.width / 2, outer.y + inner.y + inner.height / 2);
}

/** How much higher the frame is than what flows in it. */
const spareRoom = (tavern, index) =>
  tavern
    .app(index)
    .locator('html')
    .evaluate((html) => innerHeight - html.offsetHeight);

const untilFitted = (tavern, index) => eventually(async () => assert.ok(Math.abs(await spareRoom(tavern, index)) <= 1));

/** A notice's button moves while the frame makes room for it. */
export async function pressInNotice(tavern, label) {
  await untilFitted(tavern);
  await press(tavern, label);
}

/** So does a popup's, and the app's own buttons move when the frame gives that room back. */
export async function pressInPopup(tavern, label, index) {
  await tavern.app(index).getByRole('dialog').waitFor();
  await eventually(async () => assert.ok((await spareRoom(tavern, index)) > 50));
  await press(tavern, label, index);
  await untilFitted(tavern, index);
}

/** What the last press of a `buttons` app gave. */
export function output(tavern, index) {
  return tavern.app(index).locator('output');
}

/** Waits until the page holds exactly this many apps, each as a wrapper and a frame inside it. */
export function expectFrames(tavern, count) {
  return eventually(async () => {
    const wrappers = tavern.page.mainFrame().childFrames();
    assert.deepEqual(
      wrappers.map((wrapper) => wrapper.childFrames().length),
      Array(count).fill(1),
    );
  });
}

/** The text that apps have in the host's prompt right now. */
export function injected(tavern) {
  return tavern.page.evaluate(() =>
    Object.entries(SillyTavern.getContext().extensionPrompts).flatMap(([key, { value }]) =>
      key.startsWith('ember.app.') ? [value] : [],
    ),
  );
}

/** Waits for a line of console output, which unlike a locator does not activate the app's frame. */
export function logged(tavern, start) {
  return eventually(
    () => tavern.logs.find((line) => line.startsWith(start)) ?? assert.fail(`nothing logged "${start}"`),
  );
}

/** Presses one of the buttons that show while the pointer is over a block. */
export async function pressInBar(block, name) {
  const button = block.getByRole('button', { name, exact: true });
  await button.waitFor();
  // The app may still be starting, and hears of the mouse only when that moves.
  let x = 2;
  await eventually(async () => {
    await block.hover({ position: { x: (x = 7 - x), y: 2 } });
    assert.equal(await button.evaluate((element) => getComputedStyle(element).pointerEvents), 'auto');
  });
  await button.click();
}
