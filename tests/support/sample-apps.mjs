// The apps of the smoke and isolation tests, which the tests for WebKit run as well.

import { buttons, declared } from './apps.mjs';
import { fence } from './index.mjs';

export const CHOICES = fence(
  'js',
  `for (const text of ['Open the door', 'Walk away']) {
  const button = root.appendChild(document.createElement('button'));
  button.textContent = text;
  button.onclick = () => ember.submit({ text, generate: true });
}`,
);

export const SAVING_STATE = declared(
  buttons({ Save: `ember.state.write({ key: 'oil', value: 7 })`, Load: `ember.state.read({ key: 'oil' })` }),
);

// Through eval, so that the loader's rewriting of `top` plays no part.
const LOOKS = [
  'top.document.title',
  'top.localStorage.length',
  'top.SillyTavern.getContext()',
  'top.frames[0].document.title',
  // The browser's own, which an app that names it does not get.
  'self["indexed" + "DB"].open("ember")',
  'top.location.href',
];

export const LOOKING = fence(
  'js',
  `root.textContent = origin + ' ' + ${JSON.stringify(LOOKS)}.map((look) => { try { eval(look); return 'open'; } catch (error) { return error.name; } });`,
);
/** What `LOOKING` shows in a sandbox. */
export const NOTHING_IN_REACH = `null ${LOOKS.map(() => 'SecurityError')}`;

/** Each of its buttons tries to open `url` somewhere. */
export function navigating(url) {
  const address = `atob('${btoa(url)}')`;
  return fence(
    'js',
    buttons({
      Page: `eval('top').location = ${address}`,
      Wrapper: `eval('top').frames[0].location = ${address}`,
      Window: `open(${address})`,
      Self: `eval('location').assign(${address})`,
    }),
  );
}

export const IMPOSTER = fence(
  'js',
  `root.append('imposter');
const page = eval('top');
setInterval(() => {
  const windows = [page, ...Array.from({ length: page.length }, (_, index) => page[index])];
  for (const target of windows.flatMap((each) => (each !== page && each.length ? [each, each[0]] : [each]))) {
    const call = { kind: 'call', id: 1, gesture: 99, text: JSON.stringify({ kind: 'submit', args: { text: 'Forged' } }) };
    for (const greeting of ['ports', call, { kind: 'app', active: true, message: call }, { document: '<p>Replaced', title: '', maxMessage: 999, dialogs: true }]) {
      const [one, two] = [new MessageChannel(), new MessageChannel()];
      target.postMessage(greeting, '*', [one.port2, two.port2]);
      one.port1.postMessage(call);
    }
  }
  console.log('tried');
}, 10);`,
);

export const FOCUS_THIEF = fence(
  'html',
  `<input id="field" autofocus><label for="field" id="label">Name</label><dialog id="box"><button>OK</button></dialog>
<script>
let round = 0;
const ways = [() => field.focus(), () => window.focus(), () => field.select(), () => label.click(), () => { box.showModal(); box.close(); }];
setInterval(() => { ways[round++ % ways.length](); console.log('round ' + round); }, 100);
</script>`,
);

/** Tailwind is started by a script of its own, which every browser's policy has to let through. */
export const STYLED = fence(
  'html',
  `<output class="block p-4 rounded-lg"></output><script>
const out = document.querySelector('output');
onload = () => (out.value = getComputedStyle(out).padding + ' with ' + document.head.querySelectorAll('script').length);
</script>`,
);
