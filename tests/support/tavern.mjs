// A running SillyTavern with Ember, a scripted model, a mock web and a browser page on it.

import assert from 'node:assert/strict';
import path from 'node:path';

import { scratch } from '../../scripts/lib/paths.mjs';
import { borrowServer } from '../../scripts/lib/servers.mjs';
import { ensureSillyTavern } from '../../scripts/lib/sillytavern.mjs';
import { UserData } from '../../scripts/lib/user-data.mjs';
import { LAN_HOST, launchBrowser, launchProfile, watchErrors } from './browser.mjs';
import { ScriptedModel } from './model.mjs';
import { eventually, PATIENCE, STARTUP, within } from './wait.mjs';
import { MockWeb } from './web.mjs';

const DESKTOP = { width: 1280, height: 900 };

/** Built-in extensions that have nothing to do with messages, and take much of the time that a page needs to load. */
const UNUSED_EXTENSIONS =
  'assets attachments caption connection-manager expressions gallery memory quick-reply stable-diffusion token-counter translate tts vectors'.split(
    ' ',
  );

const THEMES = {
  dark: {
    Body: '#dcdcd2',
    Em: '#919191',
    Quote: '#e18a24',
    BlurTint: '#171717',
    ChatTint: '#171717',
    UserMesBlurTint: '#1e1e1e',
    BotMesBlurTint: '#1e1e1e',
  },
  light: {
    Body: '#26221c',
    Em: '#6b655a',
    Quote: '#9a4a00',
    BlurTint: '#f3efe6',
    ChatTint: '#f3efe6',
    UserMesBlurTint: '#fbf9f4',
    BotMesBlurTint: '#fbf9f4',
  },
};

export class Tavern {
  model = new ScriptedModel();
  web = new MockWeb();
  /** Uncaught errors of the page. A test that expects one takes it out. */
  errors = [];
  /** Console output of the page and its frames during this test. */
  logs = [];
  #options;
  #chats = 0;
  /** The page's requests to save its settings that have no answer yet. */
  #saves = new Set();

  /**
   * Options, all optional:
   *
   *   ember               false to leave Ember out
   *   folder              the name that Ember is installed under
   *   libraries           false for a bare git install
   *   lan                 true to reach SillyTavern as an insecure context
   *   settings            merged into settings.json, such as `{power_user: {encode_tags: true}}`
   *   extensionSettings   merged into its `extension_settings`
   *   allExtensions       true to keep all of SillyTavern's built-in extensions on
   *   prepare             called with the `UserData` before the page loads
   *   waitForEmber        false if Ember is not expected to get ready
   *   browser             false for the servers alone
   *   browserArgs         more Chromium flags
   *   profile             true for an ordinary browser profile instead of a private one
   *   context             options of Playwright's `newContext`
   */
  constructor(options = {}) {
    this.#options = { ember: true, browser: true, waitForEmber: options.ember !== false, ...options };
  }

  async start() {
    const { ember, folder, libraries, lan, prepare, browser, browserArgs, context, profile } = this.#options;
    await Promise.all([ensureSillyTavern(), this.model.start(), this.web.start()]);
    this.server = await borrowServer();
    this.data = new UserData(this.server.dataRoot);
    this.#seedSettings(this.#options);
    if (ember) this.data.installEmber({ folder, withLibraries: libraries });
    await prepare?.(this.data);
    this.url = `http://${lan ? LAN_HOST : '127.0.0.1'}:${this.server.port}/`;
    if (!browser) return this;

    const contextOptions = { viewport: DESKTOP, ...context };
    if (!profile) this.browser = await launchBrowser(browserArgs);
    this.context = await (profile
      ? launchProfile(browserArgs, contextOptions)
      : this.browser.newContext(contextOptions));
    this.browser ??= this.context.browser();
    this.context.setDefaultTimeout(PATIENCE);
    await this.openPage();
    return this;
  }

  /** Loads SillyTavern in a new tab, which becomes `page`. */
  async openPage() {
    this.page = await this.context.newPage();
    this.page.on('console', (message) => this.logs.push(message.text()));
    this.page.on('request', (request) => request.url().endsWith('/api/settings/save') && this.#saves.add(request));
    for (const end of ['requestfinished', 'requestfailed']) this.page.on(end, (request) => this.#saves.delete(request));
    for (const end of ['close', 'crash']) this.page.on(end, () => this.#saves.clear());
    await watchErrors(this.page, (error) => this.errors.push(error));
    await this.#load();
  }

  async stop() {
    try {
      if (this.page?.isClosed() === false) await this.#endSaves();
    } finally {
      await this.browser?.close();
      await this.server?.release();
      this.model.stop();
      this.web.stop();
    }
  }

  /** Replaces all tabs by a new one. That also ends whatever a test that ran out of time is waiting for there. */
  async recover() {
    this.model.reset();
    if (!this.page) return;
    const stuck = this.context.pages();
    await Promise.all(stuck.map((page) => page.close()));
    await this.openPage();
  }

  /** Clears what one test would leave to the next. Settings stay; `restart` clears those. */
  async tidy() {
    this.model.reset();
    if (this.page) {
      await this.idle();
      await this.page.evaluate(async () => {
        document.querySelector('#send_textarea').value = '';
        for (const popup of SillyTavern.getContext().Popup.util.popups.toReversed())
          await Object.assign(popup, { onClosing: null }).completeCancelled();
        document.querySelector('#extensions-settings-button:has(.openDrawer) .drawer-toggle')?.click();
        globalThis.toastr.remove();
        if (SillyTavern.getContext().getCurrentChatId()) await (await import('/script.js')).closeCurrentChat();
      });
    }
    this.current = undefined;
    this.model.reset();
    this.web.reset();
    this.logs.length = 0;
  }

  /** Reloads the page at once, saving nothing first, and returns to the chat that was open. */
  async reload() {
    const open = await this.#openNow();
    await this.#load();
    if (open) await this.switchTo(open);
  }

  /** Loads the page afresh with default settings plus `{settings, extensionSettings}`. */
  async restart(seed = {}) {
    await this.#endSaves();
    await this.page.goto('about:blank');
    this.#seedSettings(seed);
    await this.#load();
  }

  /**
   * Opens a new chat with a new character, and gives a value for `switchTo` and `readChat`.
   * A message is a string (the character's), `{user: text}`, or SillyTavern's own fields,
   * such as `{swipes: [a, b]}`. With no messages the chat starts from the greeting.
   * `character` is `{name, greeting, alternateGreetings, regexScripts, extensions}`.
   */
  async openChat(messages = [], options = {}) {
    return this.switchTo(await this.addChat(messages, options));
  }

  /** Writes the files for `openChat` without opening anything. With `beside`, the character is that chat's. */
  async addChat(messages = [], { character = {}, metadata, beside } = {}) {
    const chat = `chat-${++this.#chats}`;
    const { name = 'Narrator' } = character;
    const avatar =
      beside?.avatar ?? (await this.data.addCharacter({ id: `character-${this.#chats}`, ...character, name, chat }));
    const list = [messages].flat();
    if (list.length > 0 || metadata) this.data.writeChat({ avatar, chat }, { speaker: name, messages: list, metadata });
    return { avatar, chat };
  }

  /** Like `openChat`, for a group. `members` are characters; `group` holds fields of the group's file. */
  async openGroup(messages = [], { members = [{ name: 'Ash' }, { name: 'Birch' }], metadata, group } = {}) {
    const id = `group-${++this.#chats}`;
    const avatars = await Promise.all(
      members.map((member, index) => this.data.addCharacter({ id: `${id}-${index}`, ...member })),
    );
    this.data.addGroup({ id, members: avatars, ...group });
    const where = { group: id, chat: id };
    const spoken = [messages]
      .flat()
      .map((message) => (typeof message === 'string' ? { mes: message, original_avatar: avatars[0] } : message));
    this.data.writeChat(where, { speaker: members[0].name, messages: spoken, metadata });
    return this.switchTo(where);
  }

  async switchTo(where) {
    await this.idle();
    await this.page.evaluate(async ({ avatar, group, chat }) => {
      const host = await import('/script.js');
      const groups = await import('/scripts/group-chats.js');
      const context = () => SillyTavern.getContext();
      const index = () => context().characters.findIndex((character) => character.avatar === avatar);
      if (group ? !context().groups.some(({ id }) => id === group) : index() < 0) await host.getCharacters();
      if (group) {
        await groups.openGroupById(group);
        if (context().getCurrentChatId() !== chat) await groups.openGroupChat(group, chat);
      } else {
        const allowed = (context().extensionSettings.character_allowed_regex ??= []);
        if (!allowed.includes(avatar)) allowed.push(avatar);
        await host.selectCharacterById(index());
        if (context().getCurrentChatId() !== chat) await host.openCharacterChat(chat);
      }
      if (context().getCurrentChatId() !== chat) throw new Error(`SillyTavern did not open ${chat}`);
      // The host then gives its message box the focus, from a timer that runs before this one.
      const { debounce_timeout } = await import('/scripts/constants.js');
      await new Promise((resolve) => setTimeout(resolve, debounce_timeout.short));
    }, where);
    this.current = where;
    return where;
  }

  /** Types a message and sends it. Unless `wait` is false, waits for the whole reply. */
  async send(text, { wait = true } = {}) {
    const before = await this.page.evaluate(() => SillyTavern.getContext().chat.length);
    await this.page.locator('#send_textarea').fill(text);
    await this.page.locator('#send_but').click();
    if (!wait) return;
    await this.page.waitForFunction((before) => SillyTavern.getContext().chat.length > before, before);
    await this.idle();
  }

  /** Waits until nothing is being generated or saved. */
  idle() {
    return this.page.evaluate(async (patience) => {
      const host = await import('/script.js');
      const deadline = Date.now() + patience;
      // A stream's save starts a moment after its end, and the host lets go of the stream after that.
      while (host.isGenerating() || host.isChatSaving || host.streamingProcessor?.isStopped === false) {
        if (Date.now() > deadline) throw new Error('SillyTavern is still generating or saving');
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
    }, PATIENCE);
  }

  /** Runs a slash command and gives its result. */
  command(text) {
    return this.page.evaluate(
      async (text) => (await SillyTavern.getContext().executeSlashCommandsWithOptions(text)).pipe,
      text,
    );
  }

  /** The open chat's messages as the page has them. */
  messages() {
    return this.page.evaluate(() => JSON.parse(JSON.stringify(SillyTavern.getContext().chat)));
  }

  /** `{metadata, messages}` as the server has them on disk. */
  readChat(where = this.current) {
    return this.data.readChat(where);
  }

  /** The text element of a message. */
  message(id) {
    return this.page.locator(`#chat .mes[mesid="${id}"] .mes_text`);
  }

  /** A block's card: the nth in the chat (-1 is the last), or in the message with that id. */
  block(index = 0, messageId) {
    const scope = messageId === undefined ? this.page.locator('#chat') : this.message(messageId);
    return scope.locator('[data-ember-slot]').nth(index);
  }

  /** A frame locator for the app in that block. */
  app(index, messageId) {
    return this.block(index, messageId).frameLocator('iframe').frameLocator('iframe');
  }

  /** The app's `Frame`, to evaluate code in. */
  async appFrame(index, messageId) {
    const body = await this.app(index, messageId).locator('body').elementHandle();
    return body.ownerFrame();
  }

  allow(index, messageId) {
    return this.block(index, messageId).getByRole('button', { name: 'Allow', exact: true }).click();
  }

  deny(index, messageId) {
    return this.block(index, messageId).getByRole('button', { name: 'Deny', exact: true }).click();
  }

  /** Sets the colours of a `dark` or a `light` theme, the way SillyTavern does. */
  setTheme(name) {
    return this.page.evaluate((colours) => {
      for (const [part, colour] of Object.entries(colours))
        document.documentElement.style.setProperty(`--SmartTheme${part}Color`, colour);
    }, THEMES[name]);
  }

  /** Saves `.build/screenshots/NAME.png` and gives its path. `{width: 390}` is a phone. */
  async screenshot(name, { theme, width } = {}) {
    const file = path.join(scratch, 'screenshots', `${name}.png`);
    const viewport = this.page.viewportSize();
    if (theme) await this.setTheme(theme);
    if (width) await this.page.setViewportSize({ ...viewport, width });
    // Apps hear of a new theme or width by message, and answer with their height.
    await this.page.waitForTimeout(600);
    await this.page.screenshot({ path: file });
    if (theme) await this.setTheme('dark');
    if (width) await this.page.setViewportSize(viewport);
    return file;
  }

  /** A save that is under way would land on top of the settings that the server is given next. */
  async #endSaves() {
    const ended = this.page.evaluate(() => void (globalThis.fetch = () => new Promise(() => undefined)));
    await within(ended, 'the page to answer');
    await eventually(() => assert.equal(this.#saves.size, 0));
  }

  #seedSettings({ settings = {}, extensionSettings = {} }) {
    this.data.resetSettings();
    this.data.connectModel(this.model.url);
    this.data.mergeSettings({
      power_user: { auto_load_chat: false, reduced_motion: true },
      extension_settings: extensionSettings,
      // Each test adds a character, and the host draws their list anew for each chat.
      accountStorage: { Characters_PerPage: '1' },
    });
    if (!this.#options.allExtensions)
      this.data.mergeSettings({ extension_settings: { disabledExtensions: UNUSED_EXTENSIONS } });
    this.data.mergeSettings(settings);
  }

  #openNow() {
    return this.page.evaluate(() => {
      const { groupId, characters, characterId, getCurrentChatId } = SillyTavern.getContext();
      const chat = getCurrentChatId();
      return chat && (groupId ? { group: groupId, chat } : { avatar: characters[characterId].avatar, chat });
    });
  }

  async #load() {
    const patient = { timeout: STARTUP };
    await this.page.goto(this.url, patient);
    this.#saves.clear();
    await this.page.waitForFunction(() => globalThis.SillyTavern?.getContext, null, patient);
    // A listener that is added while the event is being handled would never be called.
    await this.page.waitForFunction(
      () => {
        const { eventSource, eventTypes } = SillyTavern.getContext();
        return eventSource.autoFireLastArgs.has(eventTypes.APP_READY);
      },
      null,
      patient,
    );
    await this.page.waitForFunction(() => SillyTavern.getContext().onlineStatus !== 'no_connection', null, patient);
    if (!this.#options.waitForEmber) return;
    await this.page
      .waitForFunction(() => globalThis.Ember?.phase === 'ready')
      .catch(async (cause) => {
        const phase = await this.page.evaluate(() => globalThis.Ember?.phase);
        throw new Error(
          [
            `Ember is not ready; its phase is ${phase}.`,
            ...this.errors,
            ...this.logs.filter((line) => /ember/i.test(line)),
          ].join('\n'),
          { cause },
        );
      });
  }
}
