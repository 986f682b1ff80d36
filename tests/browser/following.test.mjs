// Where the chat stands after a choice, on a phone.

import assert from 'node:assert/strict';
import { test } from '#test';

import { declared } from '../support/apps.mjs';
import { eventually, useTavern } from '../support/index.mjs';

const tavern = useTavern({ context: { viewport: { width: 390, height: 760 }, hasTouch: true } });

const turn = (label, lines = 20) =>
  `${'A line of the story.\n\n'.repeat(lines)}${declared(`root.style.height = '260px';
root.appendChild(document.createElement('button')).append('${label}');
root.onclick = () => ember.submit({ text: '${label}', generate: true });`)}`;

const chat = () => tavern.page.locator('#chat');
const distanceFromEnd = () => chat().evaluate((chat) => chat.scrollHeight - chat.scrollTop - chat.clientHeight);
const expectHeight = (height) =>
  eventually(async () =>
    assert.equal(
      await tavern
        .block(0, 2)
        .locator('iframe')
        .evaluate((frame) => frame.offsetHeight),
      height,
    ),
  );

async function choose() {
  await tavern.app().getByRole('button', { name: 'North' }).tap();
  await tavern.block().getByRole('button', { name: 'Allow', exact: true }).tap();
}

test('a choice leaves full screen, and the chat follows to the new choices', async () => {
  await tavern.openChat([turn('North')]);
  tavern.model.reply(turn('East'));
  await tavern
    .app()
    .locator('body')
    .tap({ position: { x: 200, y: 100 } });
  await tavern.block().getByRole('button', { name: 'Full screen' }).tap();
  await choose();
  await expectHeight(260);
  assert.equal(await tavern.block().locator('.app:popover-open').count(), 0);
  await eventually(async () => assert.ok((await distanceFromEnd()) < 2));
});

test('a reader who scrolls back during the reply is left there', async () => {
  await tavern.openChat([turn('North')]);
  // Short, so that its app is near enough to start however little of it the host has drawn by then.
  const reply = tavern.model.reply(turn('East', 1), { holdAt: '````ember' });
  await choose();
  await tavern.page.waitForFunction(() => SillyTavern.getContext().streamingProcessor?.result.endsWith('````ember'));
  // The host draws a piece some time after it has arrived, and then scrolls to the end. No event says when.
  await tavern.page.waitForTimeout(1500);
  await eventually(async () => assert.ok((await distanceFromEnd()) < 2));
  const top = await chat().evaluate((chat) => {
    chat.scrollTop -= 150;
    return new Promise((resolve) => chat.addEventListener('scroll', () => resolve(chat.scrollTop), { once: true }));
  });
  reply.release();
  await expectHeight(260);
  assert.equal(await chat().evaluate((chat) => chat.scrollTop), top);
});
