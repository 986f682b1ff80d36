// A card's scripts that work on SillyTavern's page.

import assert from 'node:assert/strict';
import { test } from '#test';

import { eventually, expectText, fence, useTavern } from '../support/index.mjs';

const tavern = useTavern();
const area = () => tavern.page.getByRole('region', { name: 'Card', exact: true });
const button = (name, scope = tavern.page) => scope.getByRole('button', { name, exact: true });
const inside = (holder) => holder.frameLocator('iframe').frameLocator('iframe');
const row = (id) => tavern.page.locator(`#chat > .mes[mesid="${id}"]`);
const piece = (id) => inside(row(id).locator('.ember-piece'));
const script = (index) => inside(tavern.page.locator('[data-ember-panel-part="script"]').nth(index));
const shownRows = () =>
  tavern.page
    .locator('#chat > .mes:visible')
    .evaluateAll((rows) => rows.map((row) => row.getAttribute('mesid')).join());

/** Opens a chat with a card of these scripts, and gives what its review asked for. */
async function play(messages, sources, regexScripts = []) {
  const scripts = sources.map((content, at) => ({ name: `Script ${at}`, id: `id-${at}`, enabled: true, content }));
  await tavern.openChat(messages, { character: { regexScripts, extensions: { tavern_helper: { scripts } } } });
  const asked = await area().getByRole('group').innerText();
  await button('Allow', area()).click();
  return asked;
}

async function chooseInWand(name) {
  await tavern.page.locator('#extensionsMenuButton').click();
  await tavern.page.locator('#extensionsMenu').getByText(name).click();
}

test('a script hides old messages without reading them, and shares an object with its front end', async () => {
  const bar = `<output></output><button>Next</button><script>
    const { player } = top, out = document.querySelector('output');
    out.value = player.getTrack();
    player.onChange((track) => (out.value = track + ' of ' + top.player.tracks.length));
    document.querySelector('button').onclick = () => { player.tracks.push('c'); player.next() };
    parent.addEventListener('played', ({ detail }) => (document.querySelector('button').textContent = 'After ' + detail));
  </script>`;
  const asked = await play(
    ['Secret [bar]', { user: 'On' }, 'Then [bar]'],
    [
      `$(() => { console.log('rows:' + $('#chat > .mes').length + ':' + $('#chat').text()); $('#chat > .mes').not('.last_mes').remove() });`,
      `const heard = []; let at = 0;
       parent.player = { tracks: ['a', 'b'], getTrack() { return this.tracks[at] }, onChange: (f) => heard.push(f),
         next() { at++; heard.forEach((f) => f(this.getTrack())); parent.dispatchEvent(new CustomEvent('played', { detail: at })) } };`,
    ],
    [{ findRegex: '/\\[bar\\]/', replaceString: `\n${fence('html', bar)}` }],
  );
  assert.match(asked, /hide or redraw messages/);
  assert.doesNotMatch(asked, /read the other messages/);
  await eventually(async () => assert.equal(await shownRows(), '2'));
  assert.ok(tavern.logs.includes('rows:3:'));
  await eventually(async () => assert.equal(await row(0).locator('iframe').count(), 0));

  await expectText(tavern.app(-1).locator('output'), 'a');
  await button('Next', tavern.app(-1)).click();
  await expectText(tavern.app(-1).locator('output'), 'b of 3');
  await button('After 1', tavern.app(-1)).waitFor();

  await button('Show all').click();
  assert.equal(await shownRows(), '0,1,2');
  await button('Hide them again').click();
  await tavern.command('/cut 2');
  await eventually(async () => assert.equal(await shownRows(), '1'));
});

test('a window, a bar, a wand item and a drawer work, and cover neither the message box nor a request', async () => {
  await play(
    ['Hello'],
    [
      `$('head').append('<style>#veil { position: fixed; inset: -500px; background: teal }</style>');
       const veil = $('<div id="veil">Window</div>').hide().appendTo('body');
       $('<button style="position: fixed; right: 20px; top: 60px">Open</button>').appendTo('body').on('click', () => veil.show());
       const bar = $('<div><b>Gold 1</b><button>Rest</button></div>').insertBefore('#send_form');
       bar.find('button').on('click', () => { $('#send_textarea').val('I rest.').trigger('input'); $('#send_but').click() });
       $('<div class="list-group-item"><i class="fa-solid fa-coins"></i>Earn</div>').appendTo('#extensionsMenu').on('click', () => bar.find('b').text('Gold 2'));
       $('#extensions_settings2').append('<label><input type="checkbox" id="loud">Loud</label><input id="nick" aria-label="Nick">');
       $('#loud, #nick').on('input', () => bar.find('b').text($('#nick').val() + $('#loud').prop('checked')));`,
      `const shell = $('<div style="position: fixed; inset: 0; background: red">').appendTo('body'); const bar = $('<p>Choices</p>');
       shell.append($('#chat'), bar, $('#send_form'));`,
    ],
  );
  await expectText(area(), /moves the chat into a layout of its own/);
  await button('Close', area()).click();
  const dock = inside(tavern.page.locator('.ember-dock .ember-piece'));
  await expectText(dock.locator('p'), 'Choices');
  await button('Rest', dock).click();
  await expectText(tavern.message(1), 'I rest.');
  await tavern.message(2).waitFor();
  await tavern.idle();
  assert.equal(await tavern.page.locator('#send_textarea').inputValue(), '');
  await chooseInWand('Earn');
  await expectText(dock.locator('b'), 'Gold 2');
  await chooseInWand('Settings of Narrator');
  const settings = inside(tavern.page.locator('.ember-panel .ember-piece'));
  await settings.getByLabel('Nick').pressSequentially('Ash');
  await settings.getByText('Loud').click();
  await expectText(dock.locator('b'), 'Ashtrue');
  assert.ok(await settings.getByLabel('Loud').isChecked());
  await button('Close', tavern.page.locator('.ember-panel')).click();

  const isCovered = (selector) =>
    tavern.page.locator(selector).evaluate((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return document.elementFromPoint(x + width / 2, y + height / 2).matches('[data-ember-floats]');
    });
  assert.equal(await isCovered('#chat'), false);
  await button('Open', script(0)).click();
  await eventually(async () => assert.ok(await isCovered('#chat')));
  assert.equal(await isCovered('#send_textarea'), false);
  const grip = tavern.page.getByRole('button', { name: 'Fold or move' });
  await grip.click();
  assert.equal(await isCovered('#chat'), false);
  await grip.click();

  tavern.model.reply(fence('js', `root.append('App'); ember.inject({ content: 'x' }).catch(() => {})`));
  await tavern.send('Go on.');
  await tavern.block().getByRole('group').waitFor();
  await eventually(async () => assert.equal(await isCovered('#chat'), false));
  await tavern.deny();
  await eventually(async () => assert.ok(await isCovered('#chat')));
});

test("two scripts work on one message, and hear clicks in the markup of the card's regex script", async () => {
  const asked = await play(
    [`A fork. [[North]]\n\n${fence('js', `root.append('Map')`)}`, { user: 'Hm' }],
    [
      `$('body').on('click', '.custom-way', function () { $(this).text('Chosen'); $('#send_textarea').val(this.dataset.way) });`,
      `$('head').append('<style>.frame { color: rgb(1, 2, 3) }</style>');
       retrieveDisplayedMessage(0).wrapInner('<div class="frame">').append('<i>Footer</i>');
       retrieveDisplayedMessage(1).append(formatAsDisplayedMessage('**Said** [[East]]'));`,
    ],
    [
      {
        findRegex: '/\\[\\[(\\w+)\\]\\]/g',
        replaceString: '<div style="color: teal"><button class="way" data-way="$1">$1</button></div>',
      },
    ],
  );
  assert.match(asked, /read the other messages/);
  await expectText(piece(0).locator('i'), 'Footer');
  assert.equal(
    await piece(0)
      .locator('.frame')
      .evaluate((it) => getComputedStyle(it).color),
    'rgb(1, 2, 3)',
  );
  await button('North', piece(0)).click();
  await expectText(piece(0).locator('.frame button'), 'Chosen');
  await eventually(async () => assert.equal(await tavern.page.locator('#send_textarea').inputValue(), 'North'));
  assert.equal((await tavern.message(0).innerText()).trim(), '');
  await expectText(tavern.app(-1, 0).locator('body'), 'Map');

  await expectText(piece(1).locator('strong'), 'Said');
  await button('East', piece(1)).waitFor();
  assert.ok(await tavern.message(1).getByText('Hm').isVisible());

  await row(0).locator('.mes_edit').dispatchEvent('click');
  await row(0).locator('.edit_textarea').fill('A wall.');
  await row(0).locator('.mes_edit_done').click();
  await tavern.message(0).getByText('A wall.').waitFor();
});

test('a script draws a reply itself, in a frame of its own making, while it streams', async () => {
  await play(
    [{ swipes: ['Hello', 'Hi'] }],
    [
      `const bodies = new Map();
       function draw(id, text) {
         const own = $(\`.mes[mesid='\${id}'] .mes_text\`).addClass('hidden!');
         if (bodies.has(id)) return bodies.get(id).then((body) => (body.textContent = '«' + text + '»'));
         bodies.set(id, new Promise((done) => $('<iframe>').insertAfter(own).on('load', function () { done(this.contentDocument.body) })));
         draw(id, text);
       }
       eventOn(tavern_events.STREAM_TOKEN_RECEIVED, (text) => draw(Number($('.last_mes').attr('mesid')), text));
       eventOn(tavern_events.CHARACTER_MESSAGE_RENDERED, (id) => draw(id, getChatMessages(id)[0].message + '.'));
       draw(0, 'ready');`,
    ],
  );
  await expectText(piece(0).locator('body'), '«ready»');
  await row(0).locator('.swipe_right').click();
  await expectText(piece(0).locator('body'), '«Hi.»');
  const reply = tavern.model.reply('First half, second half', { holdAt: 'First half,' });
  await tavern.send('Tell.', { wait: false });
  await expectText(piece(2).locator('body'), '«First half,»');
  await tavern.message(2).waitFor({ state: 'hidden' });
  reply.release();
  await expectText(piece(2).locator('body'), '«First half, second half.»');
});

test("a script's toast shows, also when the source reaches toastr only through a window that it keeps", async () => {
  await play(
    ['Hello'],
    [
      `const page = parent.document, host = page.defaultView;
       $('<button>Begin</button>').insertBefore('#send_form').on('click', () => host?.toastr?.warning?.('Name first'));`,
    ],
  );
  await button('Begin', inside(tavern.page.locator('.ember-dock .ember-piece'))).click();
  await expectText(script(0).getByRole('alert'), /Name first/);
  await button('OK', script(0)).click();
});
