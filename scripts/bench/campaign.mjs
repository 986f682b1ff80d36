// A whole card's campaign of 2,000 messages, against the same chat with no status bar and no Ember.

import { setTimeout as sleep } from 'node:timers/promises';

import { range, sentence } from './content.mjs';
import * as inPage from './in-page.mjs';
import { IDLE_MS } from './parts.mjs';
import { note, row } from './report.mjs';

/** SillyTavern's default. */
const SHOWN = 100;
const PLACEHOLDER = '<StatusPlaceHolderImpl/>';
const PERMISSIONS = ['host.chat.read', 'host.variables.read', 'host.variables.write'];

/** About 90 KB. It tells the benchmark which turn it shows. */
const statusBar = `<body><div id="bar"></div>
<style>
${range(200)
  .map(
    (n) =>
      `.field-${n} { display: inline-block; padding: 2px ${n % 9}px; color: hsl(${n} 40% 70%); border: 1px solid #8884 }`,
  )
  .join('\n')}
</style>
<script type="module">
const { createApp, h, onMounted } = Vue;
${range(200)
  .map(
    (n) =>
      `const Field${n} = { props: ['person'], setup(props) { const open = Vue.ref(false); const words = Vue.computed(() => props.person.name + ': ' + props.person.trust); return () => h('div', { class: ['field-${n}', { open: open.value }], onClick: () => (open.value = !open.value) }, [h('b', words.value), open.value ? h('p', props.person.mood) : null]); } };`,
  )
  .join('\n')}
await waitGlobalInitialized('Mvu');
const { turn, people } = getVariables({ type: 'message', message_id: getCurrentMessageId() }).stat_data;
createApp({
  setup() {
    onMounted(() => frames.top.postMessage({ turn }, '*'));
    return () => [${range(20).map((n) => `h(Field${n}, { person: people.p${n} })`)}];
  },
}).mount('#bar');
</script></body>`;

const schema = `import { registerMvuSchema } from 'https://cdn.jsdelivr.net/gh/StageDog/tavern_resource/dist/util/mvu_zod.js';
const person = z.object({ name: z.string(), trust: z.coerce.number().transform((it) => _.clamp(it, 0, 1e6)), mood: z.string() });
$(() => registerMvuSchema(z.object({ turn: z.number(), people: z.record(z.string(), person) })));`;

const script = (name, content) => ({ type: 'script', enabled: true, id: name, name, content });
const hideCommands = { findRegex: '/<UpdateVariable>[\\s\\S]*?(<\\/UpdateVariable>|$)/g', replaceString: '' };
const card = {
  regexScripts: [hideCommands, { findRegex: PLACEHOLDER, replaceString: `\`\`\`\n${statusBar}\n\`\`\`` }],
  extensions: {
    tavern_helper: {
      scripts: [
        script('MVU', "import 'https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js';"),
        script('Schema', schema),
      ],
    },
  },
};

/** About 20 KB. */
function table(turn) {
  const person = (n) => [`p${n}`, { name: `Person ${n}`, trust: turn, mood: sentence + sentence.slice(0, 60) }];
  const values = { turn, people: Object.fromEntries(range(100).map(person)) };
  return { stat_data: values, schema: '没有用别管这个', initialized_lorebooks: {} };
}

/** What Ember has left on each message that it has drawn. */
const mark = (index) => ({ ember: { version: 1, stamp: String(index).padStart(24, '0') } });

function reply() {
  const commands = ['/turn', ...range(19).map((n) => `/people/p${n}/trust`)].map((path) => ({
    op: 'delta',
    path,
    value: 1,
  }));
  const prose = range(6).map(() => sentence.repeat(4));
  return `${prose.join('\n\n')}\n\n<UpdateVariable><JSONPatch>${JSON.stringify(commands)}</JSONPatch></UpdateVariable>`;
}

export async function addCampaign({ tavern, browser }, withBar) {
  const messages = range(2000).map((index) =>
    index % 2 === 0 && index > 0
      ? // MVU gives the user's messages a table too, and clears those of old ones.
        { user: 'On we go.', ...(index >= 1980 && { variables: [table(index - 1)] }) }
      : { mes: `${reply()}\n\n${PLACEHOLDER}`, variables: [table(index)], extra: withBar ? mark(index) : {} },
  );
  const where = await tavern.addChat(messages, { character: withBar ? card : { regexScripts: [hideCommands] } });
  const answer = {
    source: 'card',
    message: 'card',
    chat: JSON.stringify(['/character', where.avatar]),
    permissions: Object.fromEntries(PERMISSIONS.map((name) => [name, true])),
    origins: {},
    title: 'Campaign',
    at: 1,
  };
  tavern.data.write('user/files/ember-answers.json', JSON.stringify({ version: 1, decisions: [answer], rules: [] }));
  await browser.evaluate(inPage.allowCard, where);
  return { ...where, turn: withBar ? 1999 : undefined };
}

export async function campaign(sides, runs) {
  const chats = new Map();
  for (const side of sides.both) chats.set(side, await addCampaign(side, side === sides.ember));
  const opened = await sides.pairs(runs, (side) => side.openChat(chats.get(side), SHOWN));
  row('Open a campaign of 2,000 messages', opened, 'time', 'ms', '≤ 1.25×');
  row('… processor time', opened, 'processor', 'ms');

  const typed = await sides.pairs(runs, (side) =>
    side.costOf(async () => {
      await side.browser.evaluate(inPage.clearDraft);
      for (const key of sentence.slice(0, 30)) {
        await side.browser.page('Input.dispatchKeyEvent', { type: 'keyDown', key, text: key });
        await sleep(40);
      }
    }),
  );
  row("In it, the page's thread: typing 30 keys", typed, 'thread', 'ms', '≤ 1.05×');

  for (const side of sides.both) await side.browser.evaluate(inPage.clearDraft, true);
  await sleep(2000);
  const events = () => sides.ember.browser.evaluate(() => globalThis.bench.events);
  const before = await events();
  const idle = await sides.pairs(runs, (side) => side.costOf(() => sleep(IDLE_MS)));
  row(`… idling for ${IDLE_MS / 1000} s, processor time`, idle, 'processor', 'ms', '≤ 1.05×');
  note("… events in Ember's runtime meanwhile", (await events()) - before, '0');

  const replies = await sides.pairs(runs, async (side) => {
    const chat = chats.get(side);
    side.tavern.model.reply(reply(), { chunkSize: 50, delay: 50 });
    const { result, thread } = await side.costOf(async () => {
      const result = await side.browser.evaluate(inPage.generate, chat.turn && ++chat.turn);
      await side.untilQuiet();
      return result;
    });
    return { thread, wait: side === sides.ember ? result.drawn : result.finished };
  });
  row("… a whole turn with a streamed reply, the page's thread", replies, 'thread', 'ms', '≤ 1.05×');
  row('… from the last token: until the host has finished, and until the bar shows', replies, 'wait', 'ms', '≤ 1.25×');
}
