// Two windows of one SillyTavern, over plain HTTP.

import { test } from '#test';

import { expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern({ lan: true });

test('an app runs in two visible windows, and is held back only once a window has died with it', async () => {
  const where = await tavern.openChat([fence('js', `root.append('Running');`)]);
  await expectText(tavern.app().locator('body'), 'Running');
  const first = tavern.page;
  await tavern.openPage();
  await tavern.switchTo(where);
  await expectText(tavern.app().locator('body'), 'Running');

  // A window that is killed cannot take its record back.
  await first.evaluate(() => void (Storage.prototype.setItem = Storage.prototype.removeItem = () => undefined));
  await first.close();
  await tavern.reload();
  await tavern.block().getByRole('button', { name: 'Run it anyway' }).click();
  await expectText(tavern.app().locator('body'), 'Running');
  await tavern.reload();
  await expectText(tavern.app().locator('body'), 'Running');
});
