// What the benchmark's chats hold. `seed` makes each block differ, so that no cache helps.

export const range = (length) => Array.from({ length }, (_, index) => index);

export const sentence = 'The marsh lights drift between the reeds, and *nobody* at the inn will say where they go. ';

export const tinyApp = (seed) => `${sentence}\n\n\`\`\`js\nroot.textContent = 'Lantern ${seed}';\n\`\`\``;

export const animatedApp = (seed) => `\`\`\`js
const pen = root.appendChild(document.createElement('canvas')).getContext('2d');
let frame = 0; // ${seed}
setInterval(() => { pen.clearRect(0, 0, 300, 150); pen.fillRect(frame++ % 300, 60, 20, 20); }, 16);
\`\`\``;

function card(seed, rows) {
  const rules = range(rows).map(
    (row) =>
      `.card .row-${row} { display: flex; gap: 8px; padding: 2px ${row % 9}px; color: hsl(${row * 7} 40% 70%); background: linear-gradient(90deg, var(--ink), transparent); }`,
  );
  const items = range(rows).map(
    (row) =>
      `<div class="row-${row}" title="Slot ${row}"><b>Item ${row}</b><span style="width: ${row}%">${seed}</span></div>`,
  );
  return `<style>\n:root { --ink: #223; }\n.card { max-height: 260px; overflow: auto; }\n@keyframes glow { to { opacity: 0.5; } }\n${rules.join('\n')}\n</style>\n<div class="card">\n${items.join('\n')}\n</div>`;
}

/** About 17 KB of markup, styles and script. */
export function largeApp(seed) {
  const code = range(48).map(
    (row) =>
      `function show${row}(item) { document.querySelector('.row-${row} span').textContent = \`\${item.name}: \${item.count + ${row}}\`; }`,
  );
  return `${sentence}\n\n\`\`\`html\n${card(seed, 48)}\n<script>\n${code.join('\n')}\nshow0({ name: 'Rope', count: 1 });\n</script>\n\`\`\``;
}

/** From 2 to 17 KB. */
export const staticCard = (seed, index) => card(seed, 8 + (index % 8) * 9);

/** About 50 KB. */
export function longReply(seed) {
  const paragraphs = (count) =>
    range(count)
      .map(() => sentence.repeat(4))
      .join('\n\n');
  return `${paragraphs(90)}\n\n${largeApp(seed)}`;
}

export const bubble = (seed) => `\`\`\`html
<p style="margin: 0; padding: 8px; border-radius: 12px; background: #345" onclick="this.style.opacity = 0.5">Line ${seed}</p>
\`\`\``;

export const plainApp = (seed) => `${sentence}\n\n\`\`\`html
<style>li { padding: 8px; border-radius: 8px; background: #345 }</style><ul></ul>
<script>for (const item of ['Rope', 'Oil', 'Map ${seed}']) document.querySelector('ul').appendChild(document.createElement('li')).append(item);</script>
\`\`\``;

export const vueApp = (seed) => `${sentence}\n\n\`\`\`html
<ul class="flex flex-col gap-1"><li v-for="item in items" class="p-2 rounded-lg bg-slate-700 font-bold" v-text="item"></li></ul>
<script>Vue.createApp({ data: () => ({ items: ['Rope', 'Oil', 'Map ${seed}'] }) }).mount('ul');</script>
\`\`\``;
