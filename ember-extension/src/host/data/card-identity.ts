// What tells a card from another that has had its file name, and which lorebooks it reaches.

import type { CardData, CharacterData } from '../../generated/protocol';
import { context, onHostEvent, type Character } from '../api/context';
import { presentCharacters, primaryBookOf } from './characters';
import { lorebooksOf } from './lorebooks';

/** The open card, from when the user chooses Replace / Update until another character's chat opens. */
let replaced: CharacterData | undefined;

/** `listener` gets all the user's cards, once the host has them. */
export function watchCharacters(listener: (characters: CharacterData[]) => void): void {
  onHostEvent('APP_READY', () => listener(context().characters.map(describe)));
  // The host fires no event for this, and its own listener resets the menu.
  const noteChoice = ({ target }: Event): void => {
    if (!(target instanceof HTMLSelectElement) || target.selectedOptions[0]?.id !== 'replace_update') return;
    const character = context().characters[Number(context().characterId)];
    replaced = character && describe(character);
  };
  document.addEventListener('change', noteChoice, true);
}

export function identityOf(character: Character): Pick<CardData, keyof CharacterData | 'replaces' | 'otherLorebooks'> {
  if (!presentCharacters().some(({ avatar }) => avatar === replaced?.avatar)) replaced = undefined;
  const { additional, chat } = lorebooksOf(character.avatar);
  return {
    ...describe(character),
    replaces: replaced?.avatar === character.avatar ? replaced.created : null,
    otherLorebooks: chat === null ? additional : [...additional, chat],
  };
}

/** Saving a card writes its date in another notation. */
export function createdAt(character: Character | undefined): number {
  return (character && Math.max(0, context().timestampToMoment(character.create_date).valueOf())) || 0;
}

function describe(character: Character): CharacterData {
  return { avatar: character.avatar, created: createdAt(character), lorebook: primaryBookOf(character) ?? null };
}
