// A card's variables while Tavern Helper is loaded. It holds a copy of its part of the open card, and saves that.

import { overlaid } from '../../generated/ember_wasm';
import { Failure, phrase } from '../../phrase';
import { report } from '../../runtime';
import { context, currentAvatar, onHostEvent } from '../api/context';
import { characterOf } from '../data/characters';
import type { Table } from '../data/tables';
import { isHelperLoaded, onHelperScriptsChange, runsInHelper } from './tavern-helper';

interface Helper {
  getVariables?(scope: object): Table;
  replaceVariables?(table: Table, scope: object): void;
}

/** It turns to another card only after the host has drawn that one's chat. */
let helperCard: string | null = null;

export function watchHelperCard(): void {
  const tell = (): void => {
    const character = characterOf(helperCard);
    report({ kind: 'helperCard', avatar: helperCard, runsScripts: character !== undefined && runsInHelper(character) });
  };
  const turn = (): void => {
    const avatar = currentAvatar();
    setTimeout(() => {
      helperCard = isHelperLoaded() && !context().groupId && avatar === currentAvatar() ? avatar : null;
      if (isHelperLoaded()) tell();
    });
  };
  for (const name of ['CHAT_CHANGED', 'APP_READY']) onHostEvent(name, turn);
  onHostEvent('SETTINGS_UPDATED', () => helperCard !== null && tell());
  onHelperScriptsChange(tell);
}

/** Nothing unless it has this card open. */
export function helperVariables(avatar: string): Table | undefined {
  return helperWith(avatar)?.getVariables?.({ type: 'character' });
}

/** Takes overlays, and gives the ids of the scripts that have got theirs. */
export function handOver(avatar: string, character: string | null, scripts: Record<string, string>): string[] {
  const helper = helperWith(avatar);
  const give = (overlay: string, scope: object): boolean => {
    const laid = (): [string, string] => {
      const base = JSON.stringify(helper?.getVariables?.(scope) ?? null);
      return [base, overlaid(overlay, base)];
    };
    helper?.replaceVariables?.(JSON.parse(laid()[1]) as Table, scope);
    // For a script that it does not run, it stores nothing and says nothing.
    const [stored, wanted] = laid();
    return stored === JSON.stringify(JSON.parse(wanted));
  };
  if (character !== null && !give(character, { type: 'character' }))
    throw new Failure(phrase`Tavern Helper did not take the variables`);
  return Object.entries(scripts).flatMap(([id, overlay]) =>
    give(overlay, { type: 'script', script_id: id }) ? id : [],
  );
}

function helperWith(avatar: string): Helper | undefined {
  const isOpen = avatar === helperCard && avatar === currentAvatar();
  return isOpen ? (window as { TavernHelper?: Helper }).TavernHelper : undefined;
}
