import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from '#test';

import { expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern({ ember: false });

/** Serves a git repository over HTTP on loopback, under any name. */
async function serveRepository(folder) {
  const server = http.createServer((request, response) => {
    const listing = request.method === 'GET';
    response.setHeader('content-type', `application/x-git-upload-pack-${listing ? 'advertisement' : 'result'}`);
    if (listing) response.write('001e# service=git-upload-pack\n0000');
    const git = spawn('git', ['upload-pack', '--stateless-rpc', ...(listing ? ['--advertise-refs'] : []), folder]);
    if (!listing) request.pipe(git.stdin);
    git.stdout.pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

test("SillyTavern's installer, given a git URL, starts Ember over a chat that is already drawn", async (t) => {
  tavern.data.installEmber({ folder: '../repository', withLibraries: false });
  const repository = tavern.data.path('repository');
  for (const command of ['init -q', 'add .', '-c user.name=test -c user.email=test@example.com commit -qm build']) {
    execFileSync('git', command.split(' '), { cwd: repository });
  }
  const server = await serveRepository(repository);
  t.after(() => server.close().closeAllConnections());

  await tavern.openChat([fence('js', `root.append('ran');`)]);
  await tavern.message(0).locator('code').waitFor();
  const url = `http://127.0.0.1:${server.address().port}/Ember-fork.git`;
  const installing = tavern.page.evaluate(
    async (url) => (await import('/scripts/extensions.js')).installExtension(url, false),
    url,
  );
  await tavern.page.locator('dialog[open] .popup-button-ok').click();
  await installing;
  await expectText(tavern.app().locator('body'), 'ran');
  assert.equal(await tavern.page.evaluate(() => Ember.phase), 'ready');
  assert.match(await tavern.block().locator('iframe').getAttribute('src'), /\/Ember-fork\/.*\/wrapper$/);
  assert.ok(fs.existsSync(path.join(tavern.data.path('extensions'), 'Ember-fork/manifest.json')));
});
