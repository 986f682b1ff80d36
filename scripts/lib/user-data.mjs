// Reads and writes the files of a SillyTavern user: settings, extensions, characters, groups, chats.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

import { devDist, dist, libraries, root, useDevBuild } from './paths.mjs';
import { Problem } from './shell.mjs';
import { hostFolder } from './sillytavern.mjs';

export const USER_NAME = 'Traveller';
const SENT = '2025-01-01T12:00:00.000Z';

const stock = (file) => path.join(hostFolder, 'default/content', file);
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

export class UserData {
  constructor(dataRoot) {
    this.folder = path.join(dataRoot, 'default-user');
  }

  path(...parts) {
    return path.join(this.folder, ...parts);
  }

  write(file, content) {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), content);
  }

  /** Lays Ember out as a clone of the repository would be, or as the release archive with `withLibraries`. */
  installEmber({ folder = 'ember', withLibraries = true } = {}) {
    const build = useDevBuild ? devDist : dist;
    if (!fs.existsSync(build))
      throw new Problem(`There is no build in ${build}. Run: npm run build${useDevBuild ? ' -- --dev' : ''}`);
    const target = this.path('extensions', folder);
    fs.rmSync(target, { recursive: true, force: true });
    fs.cpSync(build, path.join(target, 'ember-extension/dist'), { recursive: true });
    const { i18n = {} } = readJson(path.join(root, 'manifest.json'));
    for (const file of ['manifest.json', ...Object.values(i18n)])
      fs.cpSync(path.join(root, file), path.join(target, file));
    if (withLibraries && fs.existsSync(libraries)) {
      fs.cpSync(libraries, path.join(target, 'ember-extension/libraries'), { recursive: true });
    }
  }

  /** Starts over from SillyTavern's defaults, past the first-run questions. */
  resetSettings() {
    this.write('User Avatars/user-default.png', fs.readFileSync(stock('user-default.png')));
    this.write('backgrounds/__transparent.png', fs.readFileSync(stock('backgrounds/__transparent.png')));
    fs.cpSync(stock('themes'), this.path('themes'), { recursive: true });
    fs.cpSync(stock('presets/openai'), this.path('OpenAI Settings'), { recursive: true });
    const files = fs.existsSync(this.path('user/files')) ? fs.readdirSync(this.path('user/files')) : [];
    for (const name of files.filter((each) => /^ember-(answers|library|options|variables|card-)/.test(each)))
      fs.rmSync(this.path(`user/files/${name}`));
    this.write('settings.json', fs.readFileSync(stock('settings.json')));
    this.mergeSettings({
      firstRun: false,
      username: USER_NAME,
      power_user: { auto_load_chat: true, personas: { 'user-default.png': USER_NAME } },
      oai_settings: { openai_max_context: 200_000, max_context_unlocked: true, openai_max_tokens: 4000 },
    });
  }

  readSettings() {
    return readJson(this.path('settings.json'));
  }

  /** Objects are merged; anything else replaces what was there. */
  mergeSettings(changes) {
    this.write('settings.json', JSON.stringify(merge(this.readSettings(), changes)));
  }

  connectModel(url) {
    this.mergeSettings({
      main_api: 'openai',
      power_user: { auto_connect: true },
      oai_settings: {
        chat_completion_source: 'custom',
        custom_url: url,
        custom_model: 'scripted',
        stream_openai: true,
      },
    });
  }

  /** Writes a character card whose current chat is `chat`, and gives its avatar, which identifies it. */
  async addCharacter({
    name,
    id = name,
    chat = 'chat',
    greeting = '',
    alternateGreetings = [],
    regexScripts = [],
    extensions = {},
    lorebook,
    picture,
    ...fields
  }) {
    const { write } = await import(pathToFileURL(path.join(hostFolder, 'src/character-card-parser.js')));
    const basics = {
      name,
      description: '',
      personality: '',
      scenario: '',
      mes_example: '',
      first_mes: greeting,
      tags: [],
      ...fields,
    };
    const data = {
      ...basics,
      alternate_greetings: alternateGreetings,
      extensions: { talkativeness: '1', fav: false, regex_scripts: regexScripts.map(regexScript), ...extensions },
    };
    if (lorebook) {
      const entries = lorebook.map((entry, uid) => ({ uid, key: [], keysecondary: [], ...entry }));
      this.write(`worlds/${id}.json`, JSON.stringify({ entries: { ...entries } }));
      data.extensions.world = id;
    }
    const card = {
      ...basics,
      talkativeness: '1',
      fav: false,
      chat,
      create_date: SENT,
      spec: 'chara_card_v2',
      spec_version: '2.0',
      data,
    };
    const image = fs.readFileSync(picture ?? path.join(hostFolder, 'public/img/ai4.png'));
    this.write(`characters/${id}.png`, write(image, JSON.stringify(card)));
    return `${id}.png`;
  }

  /** `members` are avatars. They all answer, in that order, unless `fields` say otherwise. */
  addGroup({ id, members, chat = id, ...fields }) {
    const group = {
      id,
      name: id,
      members,
      disabled_members: [],
      activation_strategy: 1,
      generation_mode: 0,
      chat_id: chat,
      chats: [chat],
    };
    this.write(`groups/${id}.json`, JSON.stringify({ ...group, ...fields }));
  }

  /** `where` is `{avatar, chat}` or `{group, chat}`. For the forms of a message, see `chatMessage`. */
  writeChat(where, { speaker, messages, metadata = {} }) {
    const header = {
      user_name: 'unused',
      character_name: 'unused',
      chat_metadata: { integrity: randomUUID(), ...metadata },
    };
    const lines = [header, ...messages.map((message) => chatMessage(message, speaker))];
    this.write(chatFile(where), lines.map((line) => JSON.stringify(line)).join('\n'));
  }

  readChat(where) {
    const [header, ...messages] = fs
      .readFileSync(this.path(chatFile(where)), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    return { metadata: header.chat_metadata, messages };
  }
}

function chatFile({ avatar, group, chat }) {
  return group ? `group chats/${chat}.jsonl` : `chats/${path.basename(avatar, '.png')}/${chat}.jsonl`;
}

/** A string is the character's message and `{user: text}` the user's. Other fields are stored as given. */
function chatMessage(message, speaker) {
  const { user, ...fields } = typeof message === 'string' ? { mes: message } : message;
  const isUser = user !== undefined || fields.is_user === true;
  const stored = {
    name: isUser ? USER_NAME : speaker,
    is_user: isUser,
    is_system: false,
    send_date: SENT,
    mes: user,
    extra: {},
    ...fields,
  };
  if (stored.swipes) {
    stored.swipe_id ??= 0;
    stored.mes ??= stored.swipes[stored.swipe_id];
    stored.swipe_info ??= stored.swipes.map(() => ({ send_date: SENT, extra: {} }));
  }
  return stored;
}

/** Completes `{findRegex, replaceString}` to a display-only script for the character's messages. */
function regexScript(script, index) {
  const defaults = {
    trimStrings: [],
    placement: [2],
    disabled: false,
    markdownOnly: true,
    promptOnly: false,
    runOnEdit: true,
  };
  return {
    id: randomUUID(),
    scriptName: `Script ${index + 1}`,
    ...defaults,
    substituteRegex: 0,
    minDepth: null,
    maxDepth: null,
    ...script,
  };
}

function merge(base, changes) {
  const isObject = (value) => value?.constructor === Object;
  if (!isObject(base) || !isObject(changes)) return changes;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(changes).map(([name, value]) => [name, merge(base[name], value)])),
  };
}
