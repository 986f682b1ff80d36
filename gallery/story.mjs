// The scripted model's story: a few places in a marsh, joined by choices.

import { choices, satchel, status } from './parts.mjs';

const HOURS = ['Dusk', 'Nightfall', 'Late evening', 'Midnight', 'The small hours', 'Before dawn'];

/** `choice` leads to the scene, as does typed text that matches `words`. A swipe gives the next of `finds`. */
const SCENES = {
  boardwalk: {
    choice: 'Follow the boardwalk',
    words: /board|walk|path|follow/i,
    place: 'The boardwalk',
    courage: 70,
    text: '*The planks sink a little at each step. Far out over the reeds a pale light keeps pace with you, and stops when you stop.*',
    finds: ['a heron feather', 'a coil of rope', 'a lost mitten'],
    next: ['light', 'ferry', 'inn'],
  },
  ferry: {
    choice: 'Take the ferry',
    words: /ferry|boat|water|swim/i,
    place: 'Black Mere',
    courage: 60,
    text: '*The ferryman poles out without asking where to.* "Chapel came up out of the water again," *he says.* "Third time this month."',
    finds: ['a tin ferry token', 'a fish hook', 'a corked bottle'],
    next: ['chapel', 'light', 'inn'],
  },
  tower: {
    choice: 'Climb the bell tower',
    words: /tower|climb|bell|look/i,
    place: 'The bell tower',
    courage: 85,
    text: '*From the top, the marsh lights are not scattered at all. They stand in a line, like street lamps, and the line ends at a sunken roof.*',
    finds: ['a cracked spyglass', 'a map of the old road', 'a stub of chalk'],
    next: ['boardwalk', 'ferry', 'chapel'],
  },
  light: {
    choice: 'Call out to the light',
    words: /light|call|shout|wisp/i,
    place: 'The reed beds',
    courage: 45,
    text: '*It drifts closer: a lantern like yours, with nobody holding it. It dips politely, and waits for you to come along.*',
    finds: ['a wick that never burns down', 'a warm glass bead'],
    next: ['chapel', 'boardwalk', 'inn'],
  },
  chapel: {
    choice: 'Enter the drowned chapel',
    words: /chapel|church|enter|roof/i,
    place: 'The drowned chapel',
    courage: 30,
    text: '*Forty lanterns hang in the nave, and one hook is bare. You light its stump of candle from your own, and all across the marsh the old road begins to shine.*',
    finds: ['a silver key', 'a page of the parish book'],
    next: ['inn', 'tower', 'ferry'],
  },
  inn: {
    choice: 'Go back to the inn',
    words: /\binn\b|back|home|rest|sleep/i,
    place: 'The Last Lantern',
    courage: 95,
    text: '*The keeper has soup waiting.* "Back in one piece. Most go out a second time, you know."',
    finds: ['a heel of bread', 'a dry pair of socks'],
    next: ['boardwalk', 'ferry', 'tower'],
  },
};

/** How often each turn has been asked for, so that a swipe differs from the reply before it. */
const attempts = new Map();

/** The reply to a prompt, given as chat-completion messages. */
export function continueStory(prompt) {
  const scenes = Object.values(SCENES);
  const said = prompt.filter(({ role }) => role === 'user').map(({ content }) => String(content));
  const last = said.at(-1) ?? '';
  const asked = scenes.find(({ choice }) => last.includes(choice)) ?? scenes.find(({ words }) => words.test(last));
  const told = String(prompt.findLast(({ role }) => role === 'assistant')?.content);
  const here = scenes.find(({ place }) => told.includes(`<status>${place}`)) ?? SCENES.inn;
  const scene = asked ?? SCENES[here.next[0]];

  const turn = `${said.length} ${last}`;
  const attempt = attempts.get(turn) ?? 0;
  attempts.set(turn, attempt + 1);
  const item = scene.finds[attempt % scene.finds.length];
  const hour = HOURS[Math.min(Math.max(said.length - 2, 0), HOURS.length - 1)];

  return [
    asked ? '' : '*The fog swallows your words, and your feet decide for you.*',
    scene.text,
    `*You come away with ${item}.* (Swipe this reply, and the satchel follows.)`,
    status({ ...scene, hour }),
    satchel(item),
    choices(scene.next.map((name) => SCENES[name].choice)),
  ]
    .filter(Boolean)
    .join('\n\n');
}
