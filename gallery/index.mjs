// The chat that `npm start` opens.

import { addBell } from './bell.mjs';
import { ferry } from './ferry.mjs';
import { block, choices, source, status } from './parts.mjs';
import { wren } from './wren.mjs';

const NAME = 'The Lamplighter';

export const character = {
  name: NAME,
  description: 'The keeper of the last inn before the marsh.',
  greeting: 'The door of the Last Lantern swings open before you can knock.',
  // The model writes one short tag, and this turns it into a status bar, as most cards do.
  regexScripts: [
    {
      scriptName: 'Status bar',
      findRegex: '/<status>([\\s\\S]*?)<\\/status>/g',
      replaceString: `\`\`\`\n${source('status.html')}\n\`\`\``,
    },
  ],
};

export const messages = [
  `*Rain follows you into the Last Lantern. The keeper slides a card across the bar.*

${block('html', 'card.html')}`,
  { user: 'How bad is the marsh this time of year?' },
  `"See for yourself. I count the lights out there every night."

${block('js', 'chart.js')}

"You'll want this. Keep it filled; it remembers, even if you reload the page."

${block('html', 'lantern.html')}`,
  { user: 'I take the lantern. What now?' },
  `*She unbars the back door. Beyond it a boardwalk runs off into the fog.* (Pick a way. Ember asks first, and **Always in this chat** is the only answer that this story needs.)

${status({ place: 'The Last Lantern', hour: 'Dusk', courage: 80 })}

${choices(['Follow the boardwalk', 'Take the ferry', 'Climb the bell tower'])}`,
];

/** Adds the gallery to a `UserData`, as the chat that opens on arrival. */
export async function addGallery(data) {
  const chat = 'Gallery';
  const avatar = await data.addCharacter({ ...character, chat });
  data.writeChat({ avatar, chat }, { speaker: NAME, messages });
  const allowed = [avatar, await data.addCharacter(ferry), await addBell(data)];
  await data.addCharacter(wren);
  data.mergeSettings({ active_character: avatar, extension_settings: { character_allowed_regex: allowed } });
}
