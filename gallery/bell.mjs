// The Drowned Bell in the demo: the built card, and the scripted model's part in it.

import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

import { hostFolder } from '../scripts/lib/sillytavern.mjs';

export const BELL_CARD = fileURLToPath(new URL('drowned-bell.png', import.meta.url));

const SCENES = [
  {
    place: 'The Causeway',
    text: '*The stones are slick, and the water on either side is far too still. Halfway over, the next stone opens one yellow eye.*',
    challenge: { task: 'Leap the waking stone', skill: 'nerve', target: 10 },
    won: '*You land on the chapel step, beside a purse that somebody dropped a century ago.*',
    lost: '*The stone rolls over. You reach the chapel step bitten, and wet to the neck.*',
    hint: 'Count the stones. If the ninth one blinks, apologise.',
  },
  {
    place: 'The Nave',
    text: '*Inside, every pew is full. Nobody breathes. A fallen beam lies across the stair to the crypt.*',
    challenge: { task: 'Lift the beam without a sound', skill: 'might', target: 12 },
    won: '*The beam comes up as quietly as a lid. The collection plate was under it.*',
    lost: '*The beam slips. Two hundred heads turn, and cold hands hurry you down the stair.*',
    hint: 'They have waited a hundred years for that sermon to end. I would not cough.',
  },
  {
    place: 'The Crypt',
    text: '*The sexton sits on his own tomb with the clapper across his knees. He points at the worn letters beneath him.*',
    challenge: { task: "Read the sexton's name", skill: 'wits', target: 12 },
    won: '"Barnaby," *you say, and he weeps, and gives you the clapper and his savings.*',
    lost: '"Barbara?" *He hands over the clapper, hard.*',
    hint: 'It starts with a B. He owes me for a shovel, so I ought to remember the rest.',
  },
  {
    place: 'The Belfry',
    text: '*The east is turning grey when you reach the bell. Her rope rotted long ago, and the water is on the stairs.*',
    challenge: { task: 'Swing out and ring the bell', skill: 'nerve', target: 13 },
    won: '*Patience speaks at last. Below you, one by one, small lights go home across the mere.*',
    lost: '*You hit the bell mostly with yourself. It counts. One by one, small lights go home across the mere.*',
    hint: 'Ring first, look down afterwards.',
  },
];

/** Adds the card to a `UserData` as if it had been imported with its lore, and gives its avatar. */
export async function addBell(data) {
  const { read } = await import(pathToFileURL(path.join(hostFolder, 'src/character-card-parser.js')));
  const card = JSON.parse(read(fs.readFileSync(BELL_CARD))).data;
  return data.addCharacter({
    name: card.name,
    description: card.description,
    greeting: card.first_mes,
    extensions: card.extensions,
    lorebook: card.character_book.entries.map(({ keys, comment, content }) => ({ key: keys, comment, content })),
    picture: BELL_CARD,
  });
}

/** The reply to a prompt, if that is this card's. */
export function continueBell(prompt) {
  const all = prompt.map(({ content }) => String(content)).join('\n');
  if (!all.includes('You narrate The Drowned Bell')) return undefined;
  const said = String(prompt.findLast(({ role }) => role === 'user')?.content);
  const at = SCENES.findIndex(({ place }) => all.includes(`place: ${place}`));
  const hp = Number(/\bhp: (-?\d+)/.exec(all)?.[1]);
  const [scene, next] = [SCENES[at], SCENES[at + 1]];
  if (said.includes('Answer as Old Moss'))
    return `${scene?.hint ?? 'Nicely rung.'} And ${hp} HP is no reason to skip a tonic.`;
  if (!scene) return '*The mere lies flat and bright. Start a new chat to go in again.*';

  const outcome = /: (success|failure)\.$/.exec(said)?.[1];
  if (!outcome) return reply([scene.text, '<Dice/>'], [replace('/challenge', scene.challenge)]);
  const [told, change] =
    outcome === 'success'
      ? [scene.won, { op: 'delta', path: '/gold', value: 5 }]
      : [scene.lost, { op: 'delta', path: '/hero/hp', value: -Math.min(3, hp - 1) }];
  if (!next) return reply([told, '**The end.**'], [change, replace('/place', 'The shore')]);
  const discover = { op: 'insert', path: '/discovered/-', value: next.place };
  return reply(
    [told, next.text, '<Dice/>'],
    [change, replace('/place', next.place), discover, replace('/challenge', next.challenge)],
  );
}

function replace(path, value) {
  return { op: 'replace', path, value };
}

function reply(paragraphs, patch) {
  return `${paragraphs.join('\n\n')}\n\n<UpdateVariable><JSONPatch>${JSON.stringify(patch)}</JSONPatch></UpdateVariable>`;
}
