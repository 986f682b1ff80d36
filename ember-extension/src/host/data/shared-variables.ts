// A character's variables and the global ones, in the host's memory. Ember saves neither a card nor the settings.

import { overlaid } from '../../generated/ember_wasm';
import { Failure, phrase } from '../../phrase';
import { context, currentAvatar, type Character } from '../api/context';
import { helperVariables } from '../neighbours/helper-variables';
import { characterOf } from './characters';
import { asTable, hasMembers, isTable, refill, tableText, type Table } from './tables';

const OLDER = 'TavernHelper_characterScriptVariables';

/** What play has changed for each character, and the table last made with it. */
const played = new Map<string, { overlay: string; made?: { base: string; table: unknown } }>();

/** Those of the open chat's character. In a group the selected one is only whoever happens to be speaking. */
export function characterVariables(): unknown {
  const character = context().groupId ? undefined : characterOf(currentAvatar());
  const own = character && played.get(character.avatar);
  if (!own) return character && cardVariables(character);
  const base = tableText(cardVariables(character));
  if (own.made?.base !== base) own.made = { base, table: JSON.parse(overlaid(own.overlay, base)) };
  return own.made.table;
}

export function globalVariables(): unknown {
  return context().extensionSettings['variables']?.['global'];
}

/** The global variables, or those that this card has of its own. */
export function readSharedTable(avatar: string | null): string {
  if (avatar === null) return tableText(globalVariables());
  const character = characterOf(avatar);
  if (!character) throw new Failure(phrase`character variables need a chat with one character`);
  return tableText(cardVariables(character));
}

export function writeGlobals(json: string): void {
  const global = refill(asTable(globalVariables()), JSON.parse(json) as Table);
  Object.assign((context().extensionSettings['variables'] ??= {}), { global });
}

export function layOverCard(avatar: string, overlay: string): void {
  if (hasMembers(JSON.parse(overlay))) played.set(avatar, { overlay });
  else played.delete(avatar);
}

/** In whichever form the card keeps Tavern Helper's data. While that runs, its own copy is the one that counts. */
function cardVariables({ avatar, data }: Character): unknown {
  const current = data?.extensions?.['tavern_helper'];
  const isPair = (item: unknown): item is [string, unknown] => Array.isArray(item) && item.length === 2;
  const kept = Array.isArray(current) ? Object.fromEntries((current as unknown[]).filter(isPair)) : current;
  return helperVariables(avatar) ?? (isTable(kept) ? kept['variables'] : data?.extensions?.[OLDER]);
}
