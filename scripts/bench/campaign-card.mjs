// A whole card with a status bar and a schema, and a long chat with it.

import { range, sentence } from './content.mjs';
import * as inPage from './in-page.mjs';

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

const shop = `eventOn(getButtonEvent('Buy'), () => {
  const latest = { type: 'message', message_id: 'latest' };
  const table = Mvu.getMvuData(latest);
  table.stat_data.people.p99.trust += 1;
  return Mvu.replaceMvuData(table, latest);
});`;

export const script = (name, content) => ({ type: 'script', enabled: true, id: name, name, content });
const hideCommands = { findRegex: '/<UpdateVariable>[\\s\\S]*?(<\\/UpdateVariable>|$)/g', replaceString: '' };
const card = {
  regexScripts: [hideCommands, { findRegex: PLACEHOLDER, replaceString: `\`\`\`\n${statusBar}\n\`\`\`` }],
  extensions: {
    tavern_helper: {
      scripts: [
        script('MVU', "import 'https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js';"),
        {
          ...script('Schema', `${schema}\n${shop}`),
          button: { enabled: true, buttons: [{ name: 'Buy', visible: true }] },
        },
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

export function reply() {
  const commands = ['/turn', ...range(19).map((n) => `/people/p${n}/trust`)].map((path) => ({
    op: 'delta',
    path,
    value: 1,
  }));
  const prose = range(6).map(() => sentence.repeat(4));
  return `${prose.join('\n\n')}\n\n<UpdateVariable><JSONPatch>${JSON.stringify(commands)}</JSONPatch></UpdateVariable>`;
}

/** Without the bar, it is the same chat with nothing that needs Ember. `length` is even. */
export async function addCampaign({ tavern, browser }, withBar, length) {
  const messages = range(length).map((index) =>
    index % 2 === 0 && index > 0
      ? // MVU gives the user's messages a table too, and clears those of old ones.
        { user: 'On we go.', ...(index >= length - 20 && { variables: [table(index - 1)] }) }
      : { mes: `${reply()}\n\n${PLACEHOLDER}`, variables: [table(index)], extra: withBar ? mark(index) : {} },
  );
  const where = await tavern.addChat(messages, { character: withBar ? card : { regexScripts: [hideCommands] } });
  await allowCard({ tavern, browser }, where, PERMISSIONS);
  return { ...where, turn: withBar ? length - 1 : undefined };
}

export async function allowCard({ tavern, browser }, where, permissions) {
  const answer = {
    source: 'card',
    message: 'card',
    chat: JSON.stringify(['/character', where.avatar]),
    permissions: Object.fromEntries(permissions.map((name) => [name, true])),
    origins: {},
    title: 'Campaign',
    at: 1,
  };
  tavern.data.write('user/files/ember-answers.json', JSON.stringify({ version: 1, decisions: [answer], rules: [] }));
  await browser.evaluate(inPage.allowCard, where);
}
