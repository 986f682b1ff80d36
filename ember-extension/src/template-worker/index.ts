// The worker that runs the templates of one lorebook, card or preset. It is untrusted once it has
// run one, and the runtime checks all that it answers.

import { seedRandom } from './random';

import _ from 'ember:library/lodash';
import { parse } from 'ember:library/yaml';

import type { RunEnd, RunPiece, PieceEnd, TemplateRun } from '../generated/protocol';
import type { FromWorker } from '../template-frame/envelope';
import { current, parseData } from './current';
import { evaluate, Fault, quotedTemplates, type Names } from './evaluate';
import { codes, entryAt, takeLore } from './lore';
import { common, ownNames, removeEval } from './names';
import { changedTables, loadTables, presentScopes, restoreScopes, write } from './tables';

/** As Chromium and Firefox say it, and as Safari does. */
const UNKNOWN_NAME = /^ReferenceError: (?:(\S+) is not defined|Can't find variable: (\S+))$/;

const { parse: parseJson, stringify } = JSON;

removeEval();
addEventListener('unhandledrejection', (event) => event.preventDefault());
addEventListener(
  'message',
  ({ ports: [port] }) => {
    if (!port) return;
    const tell: (message: FromWorker) => void = port.postMessage.bind(port);
    port.onmessage = async ({ data: [run, story] }: MessageEvent<[string, string]>) =>
      tell(stringify(await runAll(parseJson(run) as TemplateRun, story, tell)));
  },
  { once: true },
);

async function runAll(run: TemplateRun, story: string, begin: (piece: number) => void): Promise<RunEnd> {
  current.run = run;
  current.story = parseData(story);
  current.effects = { activated: [], injected: [] };
  current.wants = { messages: 0, tables: [], books: [], global: false };
  Object.assign(common, current.story.constants, { runType: 'generate', isDryRun: false });
  takeLore(run);
  loadTables(run.tables);
  quotedTemplates.clear();
  const places: Names[] = [];
  const pieces: PieceEnd[] = [];
  for (const piece of run.pieces) {
    begin(pieces.length);
    const place = (places[piece.place] ??= Object.create(common) as Names);
    pieces.push(await runPiece(piece, piece.isPrivate ? (Object.create(place) as Names) : place));
  }
  return { kind: 'done', pieces, tables: changedTables(), effects: current.effects, wants: current.wants };
}

/** One that fails leaves nothing behind, and neither does one that is only tried. */
async function runPiece({ template, entry, givesInitialValues, isTrial }: RunPiece, shared: Names): Promise<PieceEnd> {
  const { activated, injected } = current.effects;
  const [scopes, activations, injections] = [presentScopes(), activated.length, injected.length];
  let isKept = !isTrial;
  seedRandom(current.run.seed, `${entry?.book}/${entry?.uid ?? template}`);
  try {
    const text = await evaluate({ text: codes.get(template) ?? '', template }, shared, ownNames(entryAt(entry)), true);
    if (givesInitialValues) takeInitialValues(text);
    return { kind: 'printed', text };
  } catch (error) {
    isKept = false;
    const { message, line, entry } = error instanceof Fault ? error : new Fault(error, 1, null);
    const unknown = UNKNOWN_NAME.exec(message);
    return { kind: 'failed', message, line, within: entry, unknownName: unknown?.[1] ?? unknown?.[2] ?? null };
  } finally {
    if (!isKept) {
      restoreScopes(scopes);
      [activated.length, injected.length] = [activations, injections];
    }
  }
}

/** JSON is YAML too. */
function takeInitialValues(text: string): void {
  const values = _.mergeWith(_.cloneDeep(presentScopes().initial), parse(text), (_old, fresh) =>
    Array.isArray(fresh) ? fresh : undefined,
  );
  write('initial', [], values);
}
