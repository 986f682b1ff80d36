// npm start                a SillyTavern with Ember, a scripted model and the gallery
// npm start -- --reset     the same, with the gallery and the settings as they were at first
// npm start -- --data DIR  keeps its data there
//
// PORT chooses the port.

import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { continueBell } from '../gallery/bell.mjs';
import { addGallery } from '../gallery/index.mjs';
import { continueCrossing } from '../gallery/ferry.mjs';
import { continueStory } from '../gallery/story.mjs';
import { continuePass } from '../gallery/wren.mjs';
import { build } from './lib/build.mjs';
import { startModel } from './lib/model.mjs';
import { devDist, root, scratch, useDevBuild } from './lib/paths.mjs';
import { ensureLibraries, ensurePackages } from './lib/setup.mjs';
import { Problem, main } from './lib/shell.mjs';
import { ensureSillyTavern, startSillyTavern } from './lib/sillytavern.mjs';
import { isCurrent } from './lib/sources.mjs';
import { UserData } from './lib/user-data.mjs';

await main(async () => {
  const { values } = parseArgs({ options: { reset: { type: 'boolean' }, data: { type: 'string' } } });
  const port = Number(process.env.PORT || 8000);
  if (!Number.isInteger(port) || port < 0 || port > 65535)
    throw new Problem(`PORT is ${process.env.PORT}, which is not a port number.`);
  await ensurePackages();
  if (useDevBuild && !isCurrent(devDist)) await build({ dev: true });
  ensureLibraries();
  await ensureSillyTavern();

  const dataRoot = path.resolve(values.data ?? path.join(scratch, 'demo'));
  const data = new UserData(dataRoot);
  const model = await startModel(({ messages }) => ({
    text: continueBell(messages) ?? continueCrossing(messages) ?? continuePass(messages) ?? continueStory(messages),
    chunkSize: 10,
    delay: 20,
  }));
  if (values.reset || !fs.existsSync(data.path('settings.json'))) {
    data.resetSettings();
    await addGallery(data);
  }
  // The model's port changes from run to run. An API that the user has set up since is left alone.
  const { main_api, oai_settings } = data.readSettings();
  if (!oai_settings.custom_model) data.connectModel(model.url);
  else if (main_api === 'openai' && oai_settings.custom_model === 'scripted')
    data.mergeSettings({ oai_settings: { custom_url: model.url } });
  data.installEmber();

  const server = await startSillyTavern({ dataRoot, port });
  console.log(`\nOpen http://127.0.0.1:${server.port}/\n`);
  if (fs.existsSync(data.path('characters/The Drowned Bell.png')))
    console.log('For a whole game, choose The Drowned Bell in the list of characters.');
  console.log(`Chats and settings are kept in ${path.relative(root, dataRoot)}. Press Ctrl+C to stop.`);

  let asked = false;
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      asked = true;
      void server.stop();
    });
  }
  await server.exited;
  model.stop();
  if (!asked) throw new Problem(`SillyTavern stopped:\n${server.log()}`);
});
