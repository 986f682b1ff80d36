// The ready sets of fields, in the reader's language, and the words for the kinds of field.

import type { TrackerField, TrackerKind } from '../../generated/protocol';
import { t } from '../../host/api/widgets';

export interface FieldSet {
  name: string;
  icon: string;
  fields: TrackerField[];
}

export const KIND_ICONS: Record<TrackerKind, string> = {
  meter: 'bars-progress',
  number: 'hashtag',
  text: 'quote-left',
  choice: 'toggle-on',
  list: 'list',
  people: 'user-group',
};

export function kindWords(): Record<TrackerKind, string> {
  return {
    meter: t`Meter`,
    number: t`Number`,
    text: t`Text`,
    choice: t`Choice`,
    list: t`List`,
    people: t`For each person`,
  };
}

export function fieldSets(): [FieldSet, ...FieldSet[]] {
  const place = field('text', t`Place`, t`Where the scene is`);
  const time = choice(t`Time`, t`Moves on as the story does`, t`morning, midday, afternoon, evening, night`);
  const energy = meter(t`Energy`, t`The player's. Falls with effort, rises with food and sleep`);
  const trust = meter(t`Trust`, t`In the player. Moves by 1 to 10 with what they do`, 30);
  const mood = field('text', t`Mood`, t`One or two words`);
  const people = (...parts: TrackerField[]): TrackerField => ({
    ...field('people', t`People`, t`The characters who matter, but never the player`),
    parts,
  });
  return [
    {
      name: t`Adventure`,
      icon: 'compass',
      fields: [
        place,
        time,
        meter(t`Health`, t`The player's. Falls with wounds, rises with rest and care`),
        energy,
        { ...field('number', t`Gold`, t`Changes when the player pays or is paid`), min: 0, start: 20 },
        field('text', t`Quest`, t`What the player is trying to do`),
        field('list', t`Pack`, t`What the player carries`),
        people(trust, mood),
      ],
    },
    {
      name: t`Relationships`,
      icon: 'heart',
      fields: [
        place,
        time,
        people(
          choice(t`Bond`, t`Changes only at a turning point`, t`stranger, acquaintance, friend, close, lover, rival`),
          meter(t`Affection`, t`For the player. Moves by 1 to 5 with what they do`, 20),
          trust,
          mood,
          field('text', t`Thought`, t`What they think and do not say, in one sentence`),
        ),
        field('list', t`Promises`, t`Made and not yet kept`),
        field('list', t`Memories`, t`Only moments that will matter later`),
      ],
    },
    {
      name: t`Everyday life`,
      icon: 'mug-hot',
      fields: [
        place,
        time,
        { ...field('number', t`Day`, t`Rises by 1 with each new day`), min: 1 },
        { ...field('number', t`Money`, t`Changes when the player pays or is paid`), start: 100 },
        energy,
        meter(t`Stress`, t`The player's. Rises with trouble, falls with rest and good company`, 20),
        field('text', t`Weather`, t`One or two words`),
        field('text', t`Outfit`, t`What the player wears`),
        field('list', t`To do`, t`What the player has yet to get done`),
        people(mood, field('text', t`Doing`, t`A few words`)),
      ],
    },
  ];
}

/** As people type them, in any script. */
export function optionsIn(text: string): string[] {
  return text.split(/[,，、;；\n]/).flatMap((option) => option.trim() || []);
}

function field(kind: TrackerKind, name: string, rule: string): TrackerField {
  return { name, kind, rule };
}

function meter(name: string, rule: string, start?: number): TrackerField {
  return { ...field('meter', name, rule), min: 0, max: 100, ...(start !== undefined && { start }) };
}

function choice(name: string, rule: string, options: string): TrackerField {
  return { ...field('choice', name, rule), options: optionsIn(options) };
}
