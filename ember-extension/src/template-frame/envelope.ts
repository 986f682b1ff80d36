// How a run of templates is wrapped on its way from the page to a worker, and back.

import type { SpeakerRole } from '../generated/protocol';

export type ToTemplateFrame =
  /** Comes first, and once. */
  | { kind: 'templateScript'; script: string }
  /** `run` and `story` are JSON. The frame answers with a `call` under `id`, whose text is a `RunEnd`. */
  | { kind: 'runTemplates'; id: number; realm: number; pieceMs: number; run: string; story: string }
  | { kind: 'endRealm'; realm: number };

/** The number of the piece that begins, or the JSON of the run's end. */
export type FromWorker = number | string;

/** What templates can read of the chat, beside its present variables. */
export interface Story {
  constants: Record<string, string | number | null>;
  /** The role of every message. */
  roles: SpeakerRole[];
  /** The texts of the last messages. */
  texts: string[];
  /** The variables of the messages that were asked for, by `tableKey`. */
  tables: Record<string, unknown>;
}

export const tableKey = (index: number, swipe: number | null): string => `${index}/${swipe ?? ''}`;
