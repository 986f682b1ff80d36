// A plain character, with no code and no variables, to try "Track this story" on.

import { fileURLToPath } from 'node:url';

const ABOUT = 'Wren guides travellers over the Kestrel Pass';

export const wren = {
  name: 'Wren',
  picture: fileURLToPath(new URL('wren.png', import.meta.url)),
  description: `${ABOUT}. She is dry, exact and slow to trust, and has never lost a client.`,
  greeting: `*A woman in a patched oilskin looks you up and down, and then at your boots.*

"Kestrel Pass, before the snow? You'll want rope. After that we'll see what you're made of."

*(To keep count of it all, choose **Track this story** in the wand menu.)*`,
};

/** The lines are for the fields of all three ready sets. Those that the prompt does not name are left out. */
const SCENES = [
  {
    text: '*The chandler wants seven for the rope, and throws in a lantern when Wren raises an eyebrow.* "He owes me," *she says.* "Now you do."',
    lines: `Place: The chandler's yard
Gold: -7
Money: -7
Quest: Cross the pass before the snow
To do: +Cross the pass
Pack: +rope, +lantern
Promises: +A favour for Wren
Weather: Cold, clear
Wren/Trust: +5
Wren/Mood: Amused
Wren/Thought: At least this one listens.
Choices: I shoulder the pack. | I ask what he owes her. | I count my coins again.`,
  },
  {
    text: '*Halfway up, the scree gives way. You slide until the rope bites, and a goatherd helps Wren haul you back. The lantern goes on without you.* "Tobin," *he offers.* "That happens a lot."',
    lines: `Place: The Grey Stair
Time: afternoon
Health: -22
Energy: -35
Stress: +30
Pack: -lantern, +goat's cheese
Memories: +The fall on the Grey Stair
Wren/Trust: +10
Wren/Affection: +5
Wren/Bond: acquaintance
Wren/Mood: Shaken
Wren/Thought: I tied that knot too fast.
Tobin/Mood: Cheerful
Choices: I thank them both. | I look for the lantern. | I say that we should go on.`,
  },
  {
    text: '*The hut has one stove and no door. Wren binds your arm, and pushes the larger half of the supper across.* "You didn\'t scream," *she says.* "Much."',
    lines: `Place: The saddle hut
Time: night
Health: +12
Energy: +25
Stress: -25
Weather: First snow
Pack: -goat's cheese
Wren/Trust: +10
Wren/Affection: +5
Wren/Bond: friend
Wren/Mood: Warm
Wren/Thought: I would cross with this one again.
Choices: I take the first watch. | I ask why she stays up here. | I sleep.`,
  },
];

const FIELDS = `Place | text | Where the scene is
Health | meter 0 to 100 | Falls with falls and frost
Energy | meter 0 to 100 | Falls with each climb
Weather | text | Turns quickly up here
Pack | list | What the player carries
Trust | each person meter 0 to 100 | Rises when the player keeps their head`;

/** The reply to a prompt, if that is this character's, or one of the tracker's about her story. */
export function continuePass(prompt) {
  const all = prompt.map(({ content }) => String(content)).join('\n');
  if (!all.includes('Wren')) return undefined;
  if (all.includes('name | kind | when it changes')) return FIELDS;
  const told = SCENES.filter(({ text }) => all.includes(text.slice(1, 40)));
  const block = (scene) => {
    const isAsked = (line) => new RegExp(`\\b${/(\w[\w ]*):/.exec(line)[1]}( \\(|: first)`).test(all);
    return `<TrackerUpdate>\n${(scene?.lines.split('\n') ?? []).filter(isAsked).join('\n')}\n</TrackerUpdate>`;
  };
  if (all.includes('at the end of this story')) return block({ lines: 'Place: The Kestrel Pass\nWren/Trust: 40' });
  // Only the story's own prompt describes her. Any other is the second model's.
  if (!all.includes(ABOUT)) return block(told.at(-1));
  const scene = SCENES[told.length];
  if (!scene) return '*Below you the far valley is already green. Start a new chat to cross again.*';
  return all.includes('Example of the form') ? `${scene.text}\n\n${block(scene)}` : scene.text;
}
